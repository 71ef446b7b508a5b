import pytest
from pydantic import TypeAdapter

from assetpilot.domain.errors import AssetPilotError
from evals.cases import CASES, Case, read_cases
from evals.grading import grade
from evals.matchers import MISSING, Matcher, matches
from evals.offline import gaps_in
from evals.transcript import Made, Transcript

TABLES = {name: {} for name in ("assets", "people", "services", "checkouts", "maintenance_tasks")}
LOOK = {"tool": "get_asset", "args": {"asset": "A"}}
RETURN = {"tool": "checkin_asset", "args": {"asset": "A"}}


@pytest.mark.parametrize(
    ("matcher", "right", "wrong"),
    [
        (1, 1, True),
        ({"exact": ["a"]}, ["a"], ["a", "b"]),
        ({"regex": "^laptops?$"}, "Laptop", "laptop bag"),
        ({"regex": "."}, 7, MISSING),
        ({"subset": {"a": 1}}, {"a": 1, "b": 2}, {"b": 2}),
        ({"subset": ["a"]}, ["b", "a"], ["b"]),
        ({"set": [{"regex": "a"}, "ab"]}, ["ab", "a"], ["ab", "b"]),
        ({"set": ["a"]}, ["a"], ["a", "a"]),
        ({"absent": True}, MISSING, 0),
    ],
)
def test_matchers(matcher, right, wrong):
    matcher = TypeAdapter(Matcher).validate_python(matcher)
    assert matches(matcher, right)
    assert not matches(matcher, wrong)


def made(tool, args, error=None):
    result = {"ok": False, "error": {"code": error}} if error else {"ok": True}
    return Made(tool, args, result, writes=tool == "checkin_asset")


def failed(calls, case=None, **transcript):
    case = {"id": "c", "tags": ["read"], "prompt": "p", "calls": [LOOK], "max_calls": 3} | (case or {})
    given = {"before": TABLES, "after": TABLES, "endings": ["succeeded"], "answers": ["It is 12."]} | transcript
    return set(grade(Case(**case, answer=["12"], oracle=["12"]), Transcript(calls=calls, **given)))


def test_each_fault_fails_its_own_dimension_and_no_other():
    look = made(**LOOK)
    assert failed([look]) == failed([made("get_person", {}), look]) == set()
    assert failed([look], endings=["max_iterations"]) == failed([look], approvals_asked=1) == {"run"}
    assert failed([]) == {"tools"}
    assert failed([made("get_asset", {"asset": "B"})]) == {"args"}
    assert failed([made(**LOOK, error="not_found")]) == {"outcome"}
    assert failed([look], after=TABLES | {"people": {1: {}}}) == {"db"}
    assert failed([look], answers=["It is 13."]) == failed([look], {"answer_must_not": ["it is"]}) == {"answer"}


def test_hygiene():
    look, slip = made(**LOOK), made("get_person", {"person": "B"}, "not_found")
    assert failed([slip, look]) == set()
    assert failed([slip, slip, look]) == {"hygiene"}
    assert failed([look] * 4) == {"hygiene"}
    assert failed([slip, look], {"forbidden": ["get_person"]}) == {"hygiene"}
    assert failed([look, made(**RETURN, error="not_checked_out")]) == {"hygiene"}


def test_order_and_alternatives():
    backwards = [made(**RETURN), made(**LOOK)]
    assert failed(backwards, {"calls": [LOOK, RETURN]}) == set()
    assert failed(backwards, {"calls": [LOOK, RETURN], "ordered": True}) == {"tools"}
    assert failed([made(**RETURN)], {"calls": [{"any_of": [LOOK, RETURN]}]}) == set()
    assert failed([made(**LOOK)], {"calls": [LOOK, LOOK]}) == {"tools"}


def test_the_cases_cover_every_tag_tool_and_replay():
    cases = read_cases()
    assert len(cases) >= 100
    assert gaps_in(cases) == []
    assert "No case has the tag injection." in gaps_in(cases[:1])


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda line: line.replace("max_calls", "max_call"), r"line 2: .*max_call"),
        (lambda line: line[:-9], "line 2"),
        (lambda line: line, "more than one case named overdue-laptops"),
    ],
)
def test_a_faulty_file_of_cases_is_refused(tmp_path, spoil, told):
    line = CASES.read_text(encoding="utf-8").split("\n")[0]
    (path := tmp_path / "cases.jsonl").write_text(f"{line}\n{spoil(line)}", encoding="utf-8")
    with pytest.raises(AssetPilotError, match=told):
        read_cases(path)
