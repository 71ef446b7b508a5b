import json
import random

import pytest

from assetpilot.domain.grounding.citations import unsupported
from assetpilot.domain.grounding.given import Exchange
from assetpilot.domain.runs import MEMORY_HEADING, SUBJECT_HEADING, UNDONE_HEADING, Step, flag

TODAY = "Today is Thursday, 2026-11-05. The time is 10:00 (UTC)."


def laptop(id, holder, place, **more):
    person = {"id": id + 200, "name": holder, "email": f"{holder.split()[0].lower()}@example.com"}
    return {"id": id, "tag": f"AP-00{id}", "model": "MacBook Pro 14", "location": place, "custodian": person} | more


FOUND = {
    "total": 12,
    "assets": [
        laptop(146, "Jonas Keller", "London Office", serial="LE72BCF735", cost=1234.5, currency="EUR", days_overdue=33),
        laptop(343, "Shannon Kuhn", "London Office", cost=59798, due_on="2026-10-04", seen_at="2026-09-17T08:41:27Z"),
        laptop(389, "Rafael Muñoz", "Data-Center-1", hostname="db01.corp.example", share=0.354, serial="88412907"),
    ],
    "needs": [{"name": "DB-Server"}, {"name": "UPS-DC1-A"}, {"name": "Billing API"}, {"name": "Payroll"}],
}


def called(arguments, output):
    return Step(number=1, kind="tool", name="find", offset_ms=0, input=arguments, output=output)


def exchange(prompt="Which are overdue?", *steps, before=()):
    return Exchange([{"type": "text", "text": text} for text in (*before, TODAY, prompt)], steps)


LOOKED_UP = exchange("Which are overdue?", called({"limit": 77, "text": "ZZ-77"}, {"ok": True, "data": FOUND}))


@pytest.mark.parametrize(
    "answer",
    [
        "ap-00146, `AP-00343`, **AP\u201100389** and AP-00146's serial LE72BCF735, or serial 88412907.",
        "Write to Jonas@example.com about db01, which is db01.corp.example in DC1, or Data Center 1.",
        "Rafael Munoz, Ms Kuhn and Keller, Jonas have 14-inch MacBook Pros. Nudge Shannon about the MacBook Pro 14.",
        "It cost 1,234.50, or 1234.5, 1.234,50 €, EUR 1 234,50, €1.2k or 1,235 euros.",
        "That is about 60,000, or 59.8k, and 35% of it.",
        "Of 12, 3 are listed, 2 are in London, and 9 are not shown.",
        "- AP-00146\n- AP-00343\n\n…and 10 more.",
        "Due on 4 October, October 4th, 2026, Oct 4, 04.10.2026 or 10/4/2026, which was 32 days ago, in October 2026.",
        "17. First\n18) Second\n\n### 19. Third\n\nStep 20 comes at 22:00, in Q1 2027.",
        "Assets 146 and 343, #389 and id:146. Its ID is 146.",
        "It was seen 7 weeks ago, which is ~2 months ago. Shall I make it due on 12 November?",
        "Shall I extend them by 21 days? Laptops typically last 5 to 6 years.",
        "Run `assetpilot export assets --limit 500`, or open [the list](/assets?limit=500).",
        """## Overdue Laptops (as of November 5, 2026)

⚠️ **Bottom line: 12 are overdue.** DB-Server is a Single Point of Failure (SPOF).

| # | Asset Tag | Borrower | Days Overdue | Suggested Action |
|---|---|---|---:|---|
| 1 | `AP-00146` | Jonas Keller | **33** | Gentle Nudge |
| 2 | AP-00343 | Unassigned | n/a | Escalate |

### Key Takeaways
1. **Repeat Offenders:** none. Both Payroll and Billing are DB-Server-dependent, customer-facing 24/7 systems.
2. *Long-Term Fix:* agree an RTO/RPO, e.g. with Finance or Legal. I'd ping Jonas on Slack, and treat it as a P1.""",
        """## Überfällige Geräte

Die längste Ausleihe hat Mitarbeiter Jonas Keller: Das Gerät AP-00146 ist seit 33 Tagen überfällig.

**Nächste Schritte:** Schreiben Sie Frau Kuhn eine E-Mail, oder der IT-Abteilung. Ich kann dem Team Bescheid geben.""",
        "Si DB-Server tombe en panne, prévenez l'équipe de Rafael Muñoz avant le 4 octobre.\n\n### Prochaines Étapes",
        "延滞は12台です。AP-00343はShannon Kuhnさんが2026年10月4日から借りています。",
    ],
)
def test_what_was_given_is_not_flagged_however_it_is_written(answer):
    assert unsupported(answer, [LOOKED_UP]) == []


@pytest.mark.parametrize(
    "cited",
    [
        *("AP-00147", "AP-0014", "AP-001467", "UPS-DC1", "LE72BCF736", "88412908", "Mail-Server", "10.0.0.12"),
        *("db02.corp.example", "mail.example.com", "jonas.keller@example.com", "onas@example.com"),
        *("John Smith", "Jonas Kuhn", "Shannon Harlow", "Berlin Office", "Salesforce", "Sarah"),
        *("1,234.60", "€1.3k", "$1,234.50", "1,234.50 GBP", "60,000", "47%", "€3", "5 October", "2025-10-04"),
        "61,032.50",  # A sum.
        *("146", "346", "14", "41", "17"),  # Only within a tag, an id, a model or a timestamp.
        *("77", "ZZ-77"),  # Only in the call.
    ],
)
def test_what_was_not_given_is_flagged(cited):
    assert unsupported(f"For AP-00146 it is {cited}, and **{cited}** it stays.", [LOOKED_UP]) == [cited]


def test_names_are_found_in_tables_labels_and_other_languages():
    table = "| Owner | Location |\n|-|-|\n| Tariq Baker | Lisbon |\n\n- **Maria Garcia**: none\n\nPeter Keller has it."
    assert unsupported(table, [LOOKED_UP]) == ["Tariq Baker", "Lisbon", "Maria Garcia", "Peter Keller"]
    assert unsupported("Das Gerät ist bei Uwe Brandt und nicht im Lager.", [LOOKED_UP]) == ["Uwe Brandt"]


def test_an_id_supports_no_count():
    answer = "| Place | Assets |\n|-|-|\n| London | 146 |\n\nMost are assets (343), seen 15 months ago, in 41 places."
    assert unsupported(answer, [LOOKED_UP]) == ["146", "343", "15", "41"]


def test_an_errors_suggestions_are_support_and_an_echo_of_the_call_is_not():
    message, details = 'No asset matches "AP-09999". Near matches: AP-00099.', {"reference": "AP-09999"}
    error = {"code": "not_found", "message": message, "details": details}
    missing = called({"asset": "AP-09999"}, {"ok": False, "error": error})
    added = called({"expression": "450 * 2"}, {"ok": True, "data": {"expression": "450 * 2", "result": "900"}})
    answer = "AP-09999 or AP-00099, at 450 of 900."
    assert unsupported(answer, [exchange("Which?", missing, added)]) == ["AP-09999", "450"]


def test_the_users_words_are_support_and_the_models_are_not():
    episode = {"episode": "Asked: Where is LT-2? Answered: Beside LT-3.", "on": "2026-11-01"}
    before = [
        MEMORY_HEADING + json.dumps({"fact": "I have LT-1"}) + "\n" + json.dumps(episode),
        SUBJECT_HEADING + json.dumps({"kind": "assets", "reference": "id:40", "record": {"tag": "LT-4"}}),
        UNDONE_HEADING + json.dumps({"input": {"asset": "LT-5"}, "undone_by": "Dana Okafor"}),
    ]
    said = Step(number=1, kind="model", name="model", offset_ms=0, content=[{"type": "text", "text": "LT-6"}])
    earlier = exchange("Lend LT-7 on Saturday for two weeks", said, before=before)
    answer = "LT-1, LT-2, LT-3, LT-4, LT-5, LT-6 and LT-7, says Dana Okafor, from 7 November to 19 November: 2 weeks."
    assert unsupported(answer, [earlier, exchange()]) == ["LT-3", "LT-5", "LT-6"]


def test_any_text_can_be_read_and_supports_its_own_tags_and_amounts():
    pieces = [*"0123456789 ,.-/:$€%k@'", " ", " ", "AP", "db", "2026", "000", "٣", "年", "月", " may ", "EUR"]
    markup = [*pieces, *"|\n*`#_İ²", "|-|\n", "Nov ", "Ann "]
    chance = random.Random(7)
    for _ in range(300):
        text = "it is " + "".join(chance.choices(pieces, k=12))
        assert unsupported(text, [exchange(text)]) == [], text
        garbled = "".join(chance.choices(markup, k=30))
        assert all(unsupported(garbled, [exchange(garbled[::-1])]))


def test_a_long_flag_says_how_much_it_leaves_out():
    assert flag([]) == ""
    assert flag(["1,200", "Ann"]) == "Not found in any tool result: “1,200” and “Ann”."
    assert flag([f"A-{number}" for number in range(13)]).endswith("“A-9” and 3 more.")
