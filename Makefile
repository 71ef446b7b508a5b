PYTHON ?= python3
PORT ?= 3000
UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN := .venv/bin
NPM := $(BIN)/python web/build.py
STORED_TESTS := $(foreach folder,store past privacy release,tests/$(folder)/test_*.py)
PROCESS_TESTS := $(foreach folder,cli host local soak evals,tests/$(folder)/test_*.py)
INCIDENT_TESTS := $(foreach folder,incidents investigation,tests/$(folder)/test_*.py)
LAYERS := base files mcp metrics model notify redis web
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: demo web test test-cli test-stored test-employees test-incidents test-together test-aws test-extras test-model test-netbox test-jaeger test-browser coverage screenshots lint format dev pins cdk cdk-app doctor smoke bench evals soak generated dist

# With LOCAL=1 a model on this machine answers.
demo: web
	$(BIN)/assetpilot serve --demo --port $(PORT) $(if $(filter-out 0,$(LOCAL)),--local)

web: .venv/runtime.stamp
	$(BIN)/python web/build.py

# Many tests wait for a server, so a third worker fills two cores.
test: dev web
	$(NPM) test
	$(BIN)/pytest -q -n 3

test-cli: dev web
	$(BIN)/pytest -q -n 2 $(PROCESS_TESTS)

test-stored: dev web
	$(BIN)/pytest -q -n 2 $(STORED_TESTS)

test-employees: dev web
	$(BIN)/pytest -q -n 2 tests/employees/test_*.py

test-incidents: dev web
	$(BIN)/pytest -q -n 2 $(INCIDENT_TESTS)

# The three above in one pool, so that no core waits for the last test of each.
test-together: dev web
	$(BIN)/pytest -q -n 3 $(STORED_TESTS) tests/employees/test_*.py $(INCIDENT_TESTS)

test-aws: dev web
	$(BIN)/pytest -q -n 2 tests/aws/test_*.py

# Needs Podman and runc.
test-extras: dev
	$(BIN)/pytest -q tests/extras/test_*.py

# Downloads llama.cpp and a model of 0.7 GB, once.
test-model: dev
	$(BIN)/pytest -q tests/model/test_*.py

# Installs NetBox and runs its migrations, once. That takes over ten minutes, so CI leaves it out.
test-netbox: dev
	$(BIN)/pytest -q tests/netbox/test_*.py

# Needs jaeger-all-in-one, on the path or named by REAL_JAEGER.
test-jaeger: dev
	$(BIN)/pytest -q tests/real_servers/test_*.py

# Needs Chromium, on the path or named by CHROMIUM. It is faster with chromium-headless-shell too.
test-browser: dev web
	$(NPM) run e2e

# Of the targets from `test` to `test-incidents`, and slower than they are. For a part: make coverage ARGS=tests/domain
coverage: dev web
	rm -rf .build/coverage
	$(BIN)/coverage run -m pytest -q -n 2 $(ARGS)
	$(if $(ARGS),,$(BIN)/coverage run -m pytest -q -n 2 $(PROCESS_TESTS) $(STORED_TESTS) $(INCIDENT_TESTS) tests/employees/test_*.py)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report
	$(BIN)/coverage html

screenshots: dev web
	SCREENSHOTS=1 $(NPM) run e2e

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m checks.openapi .build/openapi.json
	$(NPM) run lint

format: dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(NPM) run format

dev: .venv/dev.stamp

bench: dev
	$(BIN)/python -m benchmarks $(ONLY)

# Offline by default. Against a model: make evals ARGS='--live --trials 3'
evals: dev
	$(BIN)/python -m evals $(ARGS)

# Schemathesis has an environment of its own, to keep its many pins out of ours.
soak: dev .build/schemathesis/bin/schemathesis
	$(BIN)/python -m soak $(ARGS)

.build/schemathesis/bin/schemathesis: soak/requirements.txt | dev
	$(UV) venv --quiet --clear --python $(PYTHON) .build/schemathesis
	$(UV) pip install --quiet --python .build/schemathesis -r $<

generated: dev
	$(BIN)/python -m checks.generated

dist: dev
	$(UV) build --quiet --clear --sdist --wheel
	$(BIN)/python -m checks.distributions dist/*.whl dist/*.tar.gz

# Deploys to an emulator on loopback. It has an environment of its own, since it pins another botocore.
# To upgrade a release's deployment: make smoke FROM=81a593f
smoke: dev .build/ministack/bin/ministack
	$(BIN)/python -m tests.smoke .build/ministack/bin/ministack $(FROM)

.build/ministack/bin/ministack: | dev
	$(UV) venv --quiet --clear --python $$($(BIN)/python -c 'from assetpilot.infra.bundling import python; print(python())') .build/ministack
	$(UV) pip install --quiet --python .build/ministack ministack==1.5.33

# The pinned CDK command, on a supported Node: make cdk ARGS='deploy --all'
cdk: .venv/infra.stamp
	$(BIN)/python -m assetpilot.infra.node $(ARGS)

# Checks an account, or with ASSETPILOT_URL a server: make doctor ARGS='-c stage=trial'
doctor: .venv/infra.stamp
	$(BIN)/assetpilot doctor $(ARGS)

# What cdk.json runs.
cdk-app: .venv/infra.stamp
	$(BIN)/python app.py

# Brings the pins in line with pyproject.toml. Add UPGRADE=--upgrade to move them forward.
pins: | $(UV)
	$(COMPILE) $(UPGRADE) pyproject.toml --all-extras --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/runtime.txt
	$(COMPILE) pyproject.toml --group infra -c requirements/dev.txt -o requirements/infra.txt
	$(COMPILE) $(UPGRADE) soak/requirements.in -o soak/requirements.txt
	for layer in $(LAYERS); do \
		$(COMPILE) --group layer-$$layer -c requirements/dev.txt -o layers/$$layer/requirements.txt || exit; \
	done

.venv/%.stamp: requirements/%.txt pyproject.toml | $(UV) .venv/pyvenv.cfg
	$(UV) pip install --quiet --python .venv --compile-bytecode -r $< -e .
	@touch $@

.venv/pyvenv.cfg: | $(UV)
	$(UV) venv --quiet --python $(PYTHON) .venv

# Debian's Python may come with pip or with venv alone, so either will do.
.uv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "AssetPilot needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m pip install --quiet --target .uv uv \
		|| ($(PYTHON) -m venv --clear .uv && .uv/bin/pip install --quiet uv) \
		|| (echo "This Python has neither pip nor venv. Install one of them, or uv." >&2; exit 1)
