"""What the tests, the evals, the soak and the benchmarks share is in the testkit.

import-linter cannot hold them to that, since it skips the tests' folders, which are no packages.
"""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
APART = {"tests", "evals", "soak", "benchmarks"}


def forbidden_imports(root, folder):
    found = []
    for path in sorted((root / folder).rglob("*.py")):
        # The tests of the soak, in tests/soak, may import the soak.
        allowed = set(path.relative_to(root).parts[:2]) if folder == "tests" else {folder}
        found += [f"{path.name} imports {name}" for name in sorted(packages_in(path) & (APART - allowed))]
    return found


def packages_in(path):
    modules = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


@pytest.mark.parametrize("folder", sorted({*APART, "testkit", "checks"}))
def test_none_imports_another(folder):
    assert (ROOT / folder).is_dir()
    assert forbidden_imports(ROOT, folder) == []


def test_a_forbidden_import_would_be_noticed(tmp_path):
    (tmp_path / "tests" / "soak").mkdir(parents=True)
    (tmp_path / "tests" / "soak" / "a.py").write_text("import soak, evals.cases\nfrom benchmarks.scale import Fleet")

    assert forbidden_imports(tmp_path, "tests") == ["a.py imports benchmarks", "a.py imports evals"]
