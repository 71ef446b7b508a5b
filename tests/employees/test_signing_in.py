"""How a caller comes to be a person, what the model is told of them, and what they may spend."""

import json
from contextlib import ExitStack

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.caller import Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import load_settings
from assetpilot.store.access import own_views
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database
from testkit.serving import create_run, serving, stream
from testkit.stub_model import USAGE, turn
from tests.api.answers import data, error
from tests.api.callers import bearer, make_token
from tests.api.issuer import StubIssuer
from tests.support.asking import ask
from tests.support.employees import caller_for
from tests.support.sql import execute, value

NADIA, HENRIK = "nadia.karim@example.com", "henrik.dahl@example.com"


@pytest.fixture
def serve(make_agent):
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(serving(create_app(make_agent(**settings))))


@pytest.fixture
def issuer():
    with StubIssuer() as stub:
        yield stub


def me(client, token):
    return client.get("/api/me", headers=bearer(token))


def test_a_token_of_any_role_can_be_a_person_and_an_employees_must(serve):
    client = serve()
    refusal = error(client.post("/api/tokens", json={"name": "a", "role": "employee"}), 422, "invalid_input")
    assert "person" in refusal["message"]
    error(client.post("/api/tokens", json={"name": "a", "role": "employee", "person": "Alex"}), 409, "ambiguous")
    for role in ("employee", "operator"):
        token = data(client.post("/api/tokens", json={"name": role, "role": role, "person": NADIA.upper()}), 201)
        assert token["person"] == data(me(client, token["secret"]))["person"]["name"] == "Nadia Karim"
        assert data(client.post("/api/tools/get_person", json={}, headers=bearer(token["secret"])))["email"] == NADIA
    assert "not tied" in client.post("/api/tools/get_person", json={}).json()["error"]["message"]


def test_a_leaver_is_nobody(serve, demo):
    client, leaver = serve(), "grace.adeyemi@example.com"
    employee, operator = (make_token(demo, role, role, leaver) for role in ("employee", "operator"))
    data(client.post("/api/tools/offboard_person", json={"person": leaver, "successor": HENRIK}))
    error(me(client, employee), 403, "forbidden")
    assert data(me(client, operator))["person"] is None


def test_a_token_does_not_pass_to_whoever_gets_its_persons_id(serve, demo):
    client = serve()
    employee, operator = (make_token(demo, role, role, NADIA) for role in ("employee", "operator"))
    data(client.post("/api/tools/merge_records", json={"kind": "people", "keep": HENRIK, "drop": NADIA}))
    error(me(client, employee), 401, "unauthorized")
    assert data(me(client, operator))["person"] is None


def test_an_erasure_revokes_their_token_whatever_it_is_called(serve, demo):
    client, token = serve(), make_token(demo, "phone-7", "employee", NADIA)
    assert data(client.post("/api/erasures", json={"person": NADIA}))["tokens_revoked"] == 1
    error(me(client, token), 401, "unauthorized")


def test_single_sign_on_goes_by_a_verified_present_email(serve, issuer, demo):
    client = serve(oidc_issuer=issuer.url, oidc_audience="assetpilot", oidc_role_map="it=operator,*=employee")
    nadia = data(me(client, issuer.token(email=NADIA.title(), email_verified=True, roles=None)))
    assert (nadia["role"], nadia["person"]["name"]) == ("employee", "Nadia Karim")
    it = data(me(client, issuer.token(email=HENRIK, email_verified="true", roles=["it"])))
    assert (it["role"], it["person"]["name"]) == ("operator", "Henrik Dahl")
    assert data(me(client, issuer.token(email=HENRIK, roles=["it"])))["person"] is None

    execute(demo, "UPDATE people SET email = 'henrik@example.com' WHERE email = :old", old=HENRIK)
    for email, is_verified in ((NADIA, False), (NADIA, None), (HENRIK, True), ("x@example.com", True), (None, True)):
        error(me(client, issuer.token(email=email, email_verified=is_verified)), 403, "forbidden")


def test_a_former_operator_cannot_read_the_runs_of_that_time(serve, issuer, stub):
    client = serve(oidc_issuer=issuer.url, oidc_audience="assetpilot")
    then, now = (
        bearer(issuer.token(email=NADIA, email_verified=True, roles=[role])) for role in ("operator", "employee")
    )
    stub.turns(turn("Everybody's laptops."))
    stream(client, run := create_run(client, "Who has what?", then), headers=then)

    error(client.get(f"/api/agent/runs/{run['id']}", headers=now), 404, "not_found")
    assert data(client.get("/api/agent/conversations", headers=now)) == []
    stream(client, create_run(client, "Who has what?", now), headers=now)
    assert "Everybody" not in json.dumps(stub.requests[-1])


@pytest.mark.parametrize("setting", ["oidc_role_map", "slack_roles"])
def test_everyone_can_only_be_made_an_employee(setting):
    load_settings(**{setting: "*=employee"})
    with pytest.raises(AssetPilotError, match="can only be given employee"):
        load_settings(**{setting: "*=viewer"})


@pytest.mark.parametrize(("role", "audience"), [(Role.EMPLOYEE, "one employee"), (Role.OPERATOR, "IT managers")])
def test_the_model_is_told_who_asks(make_agent, demo, stub, role, audience):
    stub.turns(turn("Two monitors."))
    ask(make_agent(), "What do I have?", caller_for(demo, NADIA, role))
    (request,) = stub.requests
    assert '"name": "Nadia Karim"' in request["messages"][0]["content"][0]["text"]
    assert audience in json.dumps(request["system"])


def spend_until_refused(agent, caller):
    """How many questions were answered, and the refusal."""
    for answered in range(20):
        run = agent.get(caller, ask(agent, "Hello", caller).run.id)
        if run.error:
            return answered, run.error.message
    raise AssertionError("Nothing stopped them")


def test_an_employee_has_a_daily_allowance_on_all_faces_and_all_of_them_leave_half_to_it(make_agent, demo, stub):
    stub.turns(turn("Hello.", usage=USAGE | {"output_tokens": 1000}))
    prices = {"agent_input_price_usd": 0, "agent_output_price_usd": 100}  # So an answer costs ten cents.
    settings = prices | {"agent_employee_daily_cost_usd": 0.35, "agent_daily_cost_usd": 1.1}
    agent = make_agent(**settings)

    answered, refusal = spend_until_refused(agent, caller_for(demo, NADIA))
    assert (answered, refusal[:13]) == (3, "You have used")
    assert spend_until_refused(agent, caller_for(demo, NADIA, face="slack"))[0] == 0
    answered, refusal = spend_until_refused(agent, caller_for(demo, HENRIK))
    assert (answered, refusal[:19]) == (2, "Employees have used")
    assert spend_until_refused(agent, caller_for(demo, NADIA, Role.OPERATOR))[0] == 5
    tomorrow = make_agent(assetpilot_now="2026-11-06T10:00:00Z", **settings)
    assert spend_until_refused(tomorrow, caller_for(demo, NADIA))[0] == 3


def test_a_database_user_who_may_not_make_roles_migrates_and_serves_employees_once_given_the_role(server_url, demo):
    with scratch_database(server_url) as url, Database.at(url) as admin:
        name = value(admin, "SELECT current_database()")
        execute(admin, f"CREATE ROLE {name} LOGIN PASSWORD 'plain'; ALTER DATABASE {name} OWNER TO {name}")
        with Database.at(f"{url}{'&' if '?' in url else '?'}user={name}&password=plain") as plain:
            assert migrate(plain) and not value(plain, "SELECT to_regnamespace(:name)", name=own_views.SCHEMA)
            execute(admin, f"GRANT {own_views.ROLE} TO {name}")
            assert migrate(plain) == []
            assert value(plain.confined_to(caller_for(demo, NADIA)), "SELECT current_user") == own_views.ROLE
