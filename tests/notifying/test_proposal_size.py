"""However large a proposal is, no face has to leave a harmful change out."""

import json
from datetime import UTC, datetime
from itertools import combinations
from uuid import uuid4

import pytest

from assetpilot.domain.changes import Change
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.writes import PlannedCall, Proposal, Takedown
from assetpilot.execution.approval.mcp_approval import ENVELOPE_BYTES, briefed
from assetpilot.notifying.wording import notice
from assetpilot.slack.messages import about_proposal
from assetpilot.tools.answers.result_size import clipped


def sprawling(name):
    """Updates of many different fields, and only then every sort of harm."""

    def change(entity, action, before, after):
        return Change(
            entity=entity, action=action, record=name, asset_id=None, before=before, after=after, summary=name
        )

    changes = [
        change(table, "update", dict.fromkeys(columns), dict.fromkeys(columns, "x"))
        for table in BY_TABLE
        for columns in combinations("abcdefg", 3)
    ]
    changes += [change("assets", "update", {"extra": {}}, {"extra": {f"field {n}": 1}}) for n in range(400)]
    changes += [change("assets", "update", {}, {"status": status}) for status in ("maintenance", "lost", "retired")]
    changes += [change("people", "update", {"retired_on": None}, {"retired_on": "2026-11-05"})]
    changes += [change(table, "delete", {}, {}) for table in BY_TABLE for _ in range(4)]
    impact = Takedown(services=9, assets=0, effects=[f"This takes down 9 services: {name}"] * 3, unknown=[name] * 4)
    now = datetime.now(UTC)
    return Proposal(
        **dict.fromkeys(("run_id", "decided_by", "decider_id", "reason", "task_token")),
        **dict.fromkeys(("caller", "caller_id", "face", "why"), "Otto"),
        id=uuid4(),
        status="pending",
        calls=[PlannedCall(name="undo_change", input={}, changes=changes)],
        impact=impact,
        created_at=now,
        expires_at=now,
    )


@pytest.mark.parametrize("name", ["db-1", "&" * 200, "🙂" * 200], ids=["plain", "escaped", "wide"])
def test_every_harmful_group_and_the_impact_fit(name):
    proposal = sprawling(name)
    summary = proposal.summary
    harmful = [group for group in summary if group.harm]
    assert sum(group.count for group in summary) == proposal.total_changes
    assert (summary[: len(harmful)], len(harmful)) == (harmful, len(BY_TABLE) + 4)
    assert len(summary) < 8 * len(BY_TABLE) and max(len(group.fields) for group in summary) < 20

    in_slack = json.dumps(about_proposal(proposal).blocks)
    in_mail = " ".join(notice("approval.requested", proposal.model_dump(mode="json")).lines)
    for text in (in_slack, in_mail):
        assert [group.heading for group in harmful if group.heading not in text] == []
        assert "This takes down 9 services" in text and f"assetpilot approvals changes {proposal.id}" in text
    assert "does not fit" not in in_slack
    assert summary[-1].heading in in_slack or "other changes, with no removal or retirement" in in_slack

    over_mcp = clipped(briefed(proposal, lambda details: {"message": "x" * 1200, **details}), ENVELOPE_BYTES)
    assert [(each["kind"], each["harm"]) for each in over_mcp["summary"]] == [(it.kind, it.harm) for it in harmful]
    assert sum(each["count"] for each in over_mcp["summary"]) + over_mcp["other_ordinary_changes"] == len(
        proposal.calls[0].changes
    )
