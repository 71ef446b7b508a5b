import jwt
import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import load_settings
from testkit.serving import create_run
from tests.api.answers import data, error
from tests.api.callers import bearer, make_token
from tests.api.issuer import StubIssuer
from tests.support.sql import rows


@pytest.fixture
def issuer():
    with StubIssuer() as stub:
        yield stub


@pytest.fixture
def trusting(serve, issuer):
    return lambda **settings: serve(
        assetpilot_require_token=True, oidc_issuer=issuer.url, oidc_audience="assetpilot", **settings
    )


def me(client, token):
    return client.get("/api/me", headers=bearer(token))


def test_a_jwt_is_a_caller(trusting, issuer, demo):
    issuer.add_key("rsa", "RS256")
    client = trusting()
    token = issuer.token(
        "rsa",
        email="ada@example.com",
        email_verified=True,
        roles=["viewer", "admin", "operator"],
        aud=["x", "assetpilot"],
    )
    create_run(client, None, bearer(token), replay="check-in")
    assert rows(demo, "SELECT caller_id, caller_name, caller_role FROM runs") == [
        {"caller_id": "oidc:u-1", "caller_name": "ada@example.com", "caller_role": "admin"}
    ]
    assert data(me(client, issuer.token(roles="operator")))["role"] == "operator"
    assert data(me(client, issuer.token(email=7)))["name"] == "u-1"
    assert data(me(client, make_token(demo, "ci", "viewer")))["name"] == "ci"
    for roles in (None, [], "not admin", ["Admin"], {"admin": True}, [["admin"]], 1):
        error(me(client, issuer.token(roles=roles)), 403, "forbidden")


def test_jwts_that_are_refused(trusting, issuer):
    issuer.add_key("second", "ES256")
    issuer.add_key("shared", "HS256")
    client = trusting()
    claims = jwt.decode(issuer.token(), options={"verify_signature": False})
    faults = {
        "has expired": [issuer.token(exp=1)],
        "not valid yet": [issuer.token(nbf=2**40)],
        "another audience": [issuer.token(aud="other")],
        "another issuer": [issuer.token(iss=f"{issuer.url}2"), issuer.token(iss=issuer.url[:-1])],
        "lacks one of": [issuer.token(**{name: None}) for name in ("iss", "aud", "exp", "sub")],
        "subject": [issuer.token(sub=""), issuer.token(sub="a\0")],
        "malformed, or not signed": [
            *("a.b.c", "..", issuer.token(sub=1), issuer.token(exp="soon"), issuer.token("second", kid="first")),
            *(issuer.token("shared"), issuer.token("shared", kid="first")),
            jwt.encode(claims, None, "none", headers={"kid": "first"}),
        ],
    }
    for fault, tokens in faults.items():
        for token in tokens:
            assert fault in error(me(client, token), 401, "unauthorized")["message"]


@pytest.mark.parametrize(
    ("claim", "holding"),
    [
        ("realm_access.roles", lambda groups: {"realm_access": {"roles": groups}}),
        ("https://example.com/groups", lambda groups: {"https://example.com/groups": groups}),
    ],
)
def test_groups_map_to_roles(trusting, issuer, claim, holding):
    client = trusting(oidc_role_claim=claim, oidc_role_map="IT Desk=operator, staff=viewer,")
    for groups, role in ((["staff", "IT Desk"], "operator"), ("IT Desk", "operator"), (["admin", "staff"], "viewer")):
        assert data(me(client, issuer.token(**holding(groups))))["role"] == role
    for claims in (holding(["admin"]), {"realm_access": "staff"}):
        assert claim in error(me(client, issuer.token(**claims)), 403, "forbidden")["message"]


def test_keys_are_fetched_once_however_many_are_unknown(trusting, issuer):
    client = trusting()
    assert [me(client, issuer.token(kid=kid)).status_code for kid in ("first", "a", "b", "first")] == [
        *(200, 401, 401, 200)
    ]
    assert issuer.requests == ["/realm/.well-known/openid-configuration", "/realm/keys"]


def test_a_new_key_is_picked_up_and_known_ones_outlast_an_outage(trusting, issuer, monkeypatch):
    monkeypatch.setattr("assetpilot.api.oidc.REFETCH_SECONDS", 0)
    monkeypatch.setattr("assetpilot.api.oidc.PAUSE_AFTER_FAILURE_SECONDS", 600)
    client = trusting()
    data(me(client, issuer.token()))
    issuer.add_key("second", "ES256")
    data(me(client, issuer.token("second")))
    issuer.away = True
    issuer.requests.clear()
    assert [me(client, issuer.token(kid=kid)).status_code for kid in ("a", "b", "first")] == [503, 503, 200]
    assert len(issuer.requests) == 1


def test_a_faulty_discovery_is_logged_and_tried_again(trusting, issuer, monkeypatch, caplog):
    monkeypatch.setattr("assetpilot.api.oidc.PAUSE_AFTER_FAILURE_SECONDS", 0)
    client, sound = trusting(), issuer.discovery
    for faulty in (sound | {"issuer": f"{issuer.url}/"}, sound | {"jwks_uri": "keys"}, []):
        issuer.discovery = faulty
        error(me(client, issuer.token()), 503, "unavailable")
    assert caplog.text.count("must give exactly OIDC_ISSUER") == 3
    issuer.discovery = sound
    data(me(client, issuer.token()))


@pytest.mark.parametrize(
    ("variables", "faulty"),
    [
        ({"OIDC_ISSUER": "http://id.example", "OIDC_AUDIENCE": "a"}, "OIDC_ISSUER"),
        ({"OIDC_ISSUER": "https://id.example"}, "OIDC_AUDIENCE"),
        ({"OIDC_ROLE_MAP": "staff=root"}, "OIDC_ROLE_MAP"),
        ({"OIDC_ROLE_MAP": "admin"}, "OIDC_ROLE_MAP"),
        ({"ASSETPILOT_CLIENT_ADDRESS_HEADER": "X-Forwarded-For"}, "ASSETPILOT_CLIENT_ADDRESS_HEADER"),
    ],
)
def test_unsafe_settings(monkeypatch, variables, faulty):
    for name, setting in variables.items():
        monkeypatch.setenv(name, setting)
    with pytest.raises(AssetPilotError, match=f"^{faulty}: "):
        load_settings()


def test_cognitos_access_token_names_its_client_and_no_audience(trusting, issuer):
    client = trusting(oidc_client_id="web", oidc_role_claim="cognito:groups")
    access = {"aud": None, "token_use": "access", "username": "ada", "cognito:groups": ["operator"]}

    assert data(me(client, issuer.token(**access, client_id="web")))["name"] == "ada"
    for other in (
        {"client_id": "other"},
        {},
        {"client_id": "web", "aud": "x"},
        {"client_id": "web", "token_use": "id"},
    ):
        error(me(client, issuer.token(**access | other)), 401, "unauthorized")


def test_only_a_verified_address_becomes_the_name(trusting, issuer):
    client = trusting()
    flags = (True, "true", False, "false", None)
    names = [data(me(client, issuer.token(email="boss@example.com", email_verified=each)))["name"] for each in flags]
    assert names == ["boss@example.com"] * 2 + ["u-1"] * 3


def test_several_audiences_and_what_clients_are_told(serve, issuer):
    client = serve(assetpilot_require_token=True, oidc_issuer=issuer.url, oidc_audience="a, b", oidc_client_id="web")
    statuses = [me(client, issuer.token(aud=each)).status_code for each in ("a", "b", "web", "a, b", "we", {"a": 1})]
    offered = data(client.get("/.well-known/assetpilot-sign-in"))

    assert statuses == [200] * 3 + [401] * 3
    assert offered == {"issuer": issuer.url, "client_id": "web", "scope": "openid email profile"}
    assert client.get("/.well-known/oauth-protected-resource").json()["scopes_supported"] == offered["scope"].split()
    assert (
        f"connect-src 'self' {issuer.url.removesuffix('/realm')};" in client.get("/").headers["content-security-policy"]
    )
    with pytest.raises(AssetPilotError, match="OIDC_CLIENT_ID: It needs OIDC_ISSUER"):
        load_settings(oidc_client_id="web")
