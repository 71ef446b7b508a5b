from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from testkit.serving import create_run
from tests.api.answers import error
from tests.support.sql import execute, rows


def create(client, headers=None):
    return client.post("/api/agent/runs", json={"replay": "check-in"}, headers=headers)


def set_ages(db, *seconds):
    hits = ", ".join(f"now() - interval '{age} seconds'" for age in seconds)
    execute(db, f"UPDATE rate_windows SET hits = ARRAY[{hits}]")


def test_ten_creations_a_minute_over_all_servers(serve):
    clients = [serve(), serve()]
    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(create, clients * 7))
    assert Counter(response.status_code for response in responses) == {201: 10, 429: 4}
    refused = create(clients[0])
    wait = error(refused, 429, "rate_limited")["details"]["retry_after"]
    assert 1 <= wait == int(refused.headers["retry-after"]) <= 60
    assert clients[0].get("/api/agent/runs").json()["meta"]["total"] == 10


def test_thirty_stream_opens_a_minute(serve):
    client = serve()
    run = create_run(client, None, replay="check-in")
    client.post(f"/api/agent/runs/{run['id']}/cancel")
    assert [client.get(run["stream_url"]).status_code for _ in range(30)] == [200] * 30
    refused = client.get(run["stream_url"])
    assert "30 stream opens" in error(refused, 429, "rate_limited")["message"]
    assert 1 <= int(refused.headers["retry-after"]) <= 60
    assert client.get(run["stream_url"], headers={"x-anthropic-key": "sk-ant-one"}).status_code == 200
    assert create(client).status_code == 201


def test_each_key_and_else_each_address_has_its_own_count(serve, demo):
    client = serve(agent_rate_limit=1)
    for headers in (None, {"x-anthropic-key": "sk-ant-one"}, {"x-anthropic-key": "sk-ant-two"}):
        assert [create(client, headers).status_code for _ in range(2)] == [201, 429]

    proxied = serve(agent_rate_limit=1, assetpilot_public_demo=True, assetpilot_client_address_header="X-Real-IP")
    for address in ("192.0.2.1", "192.0.2.2"):
        assert [create(proxied, {"X-Real-IP": address}).status_code for _ in range(2)] == [201, 429]
    assert create(proxied, {"X-Forwarded-For": "192.0.2.3"}).status_code == 429
    assert "sk-ant" not in str(rows(demo, "SELECT subject FROM rate_windows"))


def test_the_minute_slides_and_refusals_do_not_count(serve, demo):
    client = serve(agent_rate_limit=2)
    create(client)
    set_ages(demo, 61, 5)
    assert [create(client).status_code for _ in range(3)] == [201, 429, 429]
    assert rows(demo, "SELECT cardinality(hits) AS hits FROM rate_windows") == [{"hits": 2}]


def test_retry_after_is_long_enough_once_the_limit_is_lowered(serve, demo):
    client = serve(agent_rate_limit=1)
    create(client)
    set_ages(demo, 50, 40, 0)
    assert int(create(client).headers["retry-after"]) > 20


def test_idle_subjects_are_forgotten(serve, demo):
    client = serve()
    create(client, {"x-anthropic-key": "sk-ant-one"})
    set_ages(demo, 61)
    create(client)
    assert rows(demo, "SELECT subject FROM rate_windows") == [{"subject": "run creations: address 127.0.0.1"}]
