import pytest

from tests.support.asking import ask, writes


@pytest.mark.parametrize(
    ("prompt", "tool", "said"),
    [
        (
            "What are Payroll's single points of failure?",
            "find_single_points_of_failure",
            ["**5 single points of failure**", "| Rack-PDU-A | asset | 2 | yes |"],
        ),
        (
            "Billing API, Payroll and Backup Service alert and CRM is fine: what do they share?",
            "find_common_cause",
            ["The best fit is **Rack-PDU-A (AP-00506)**"],
        ),
        (
            "Is it safe to patch DB-Server on Saturday?",
            "check_change",
            ["**Not without an outage**, on 2026-11-07", "takes down 6 services", "| Payroll | critical | DB-Server |"],
        ),
        ("Is it safe to patch App-Server-02 on 2026-11-14?", "check_change", ["**No**", "App-Server-01 is booked"]),
        ("Is it safe to reboot App-Server-02 tomorrow?", "check_change", ["**Yes**: on 2026-11-06"]),
    ],
)
def test_each_question_is_answered_on_the_demo(make_agent, demo, prompt, tool, said):
    asked = ask(make_agent(), prompt, mode="mock")

    assert asked.ending == ("succeeded", None)
    assert [(result["name"], result["is_error"]) for result in asked.named("tool_result")] == [(tool, False)]
    answer = "".join(each["delta"] for each in asked.named("text"))
    assert [words for words in said if words not in answer] == [], answer
    assert writes(demo) == []
