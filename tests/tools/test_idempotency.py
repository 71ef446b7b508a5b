from collections import Counter
from dataclasses import replace
from uuid import uuid4

import pytest

from assetpilot.execution.writing import write_admitted
from assetpilot.store.audit.trail import RunOrigin
from assetpilot.store.idempotency import IdempotencyKey
from tests.support.sql import rows, value
from tests.tools.calls import OPERATOR, VIEWER, at_once, code_of

LOAN = {"asset": "L1", "person": "cy", "due_on": "2026-11-19"}


def new_checkouts(tools):
    return value(tools.db, "SELECT count(*) FROM checkouts WHERE id > 6")


def test_a_repeated_key_repeats_the_answer_and_not_the_write(tools):
    first = tools.call("checkout_asset", LOAN, key="k")
    tools.data("checkin_asset", asset="L1")

    assert code_of(first) == "ok"
    assert tools.call("checkout_asset", dict(reversed(LOAN.items())), key="k") == first
    assert new_checkouts(tools) == 1


def test_parallel_twins_all_get_the_one_answer(tools):
    results = at_once(16, lambda _: tools.call("checkout_asset", LOAN, key="k"))
    assert code_of(results[0]) == "ok"
    assert results == [results[0]] * 16
    assert new_checkouts(tools) == 1


def test_a_key_cannot_be_reused_for_another_request(tools):
    results = at_once(3, lambda number: tools.call("checkout_asset", LOAN | {"person": number + 1}, key="k"))

    assert Counter(map(code_of, results)) == {"ok": 1, "idempotency_conflict": 2}
    assert code_of(tools.call("checkin_asset", {"asset": "L1"}, key="k")) == "idempotency_conflict"
    assert tools.data("get_asset", asset="L1")["status"] == "checked_out"


def test_a_key_is_its_callers_own(tools):
    tools.call("checkout_asset", LOAN, key="k")
    assert code_of(tools.call("checkout_asset", LOAN, replace(OPERATOR, id="other"), "k")) == "already_checked_out"
    assert code_of(tools.call("checkout_asset", LOAN, replace(VIEWER, id=OPERATOR.id), "k")) == "forbidden"


def test_a_refusal_is_repeated_too_but_bad_input_does_not_spend_the_key(tools):
    assert code_of(tools.call("checkin_asset", {}, key="k")) == "invalid_input"
    refusal = tools.call("checkin_asset", {"asset": "L1"}, key="k")
    tools.data("checkout_asset", **LOAN)

    assert code_of(refusal) == "not_checked_out"
    assert tools.call("checkin_asset", {"asset": "L1"}, key="k") == refusal


@pytest.mark.parametrize("key", ["", "a\0b", "\ud800", "k" * 256], ids=["empty", "NUL", "surrogate", "long"])
def test_an_unusable_key_is_the_callers_mistake(shared, key):
    assert code_of(shared.call("checkin_asset", {"asset": "L1"}, key=key)) == "invalid_input"


def test_a_runs_call_is_stored_whatever_came_of_it_and_its_write_is_attributed(tools):
    run_id = uuid4()

    def step(number, name, arguments):
        receipt = IdempotencyKey("run", str(number), name)
        origin = RunOrigin(run_id, number, None)
        return tools.executor.call_for_run(
            name,
            arguments,
            OPERATOR,
            "",
            origin,
            receipt,
            lambda context, admitted: write_admitted(context, admitted, origin).result,
        )

    calls = [("get_asset", {"asset": "L1"}), ("checkout_asset", LOAN), ("checkout_asset", {}), ("nope", {})]
    first = [step(number, *call) for number, call in enumerate(calls)]

    assert list(map(code_of, first)) == ["ok", "ok", "invalid_input", "unknown_tool"]
    assert [step(number, *call) for number, call in enumerate(calls)] == first
    assert rows(tools.db, "SELECT run_id, step FROM change_sets WHERE face <> 'sql'") == [{"run_id": run_id, "step": 1}]
