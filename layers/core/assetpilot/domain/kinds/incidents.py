from typing import Literal

from assetpilot.domain.kind_parts import Check, Computed, Reverse, counted
from assetpilot.domain.kinds import people
from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.rules import Invariant, ends_with
from assetpilot.domain.where import clause

Severity = Literal["info", "warning", "error", "critical"]
SEVERITIES: dict[str, tuple[str, ...]] = {
    "info": ("Informational", "Information", "Notice", "Low", "P4", "P5", "Sev4", "Sev5"),
    "warning": ("Warn", "Minor", "Medium", "Moderate", "P3", "Sev3"),
    "error": ("Major", "High", "P2", "Sev2"),
    "critical": ("Crit", "Fatal", "Emergency", "Disaster", "Page", "P0", "P1", "Sev0", "Sev1"),
}
"""The mildest first."""


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before is None or before.get("acknowledged_at"):
        return None
    changed = {column for column in after if after[column] != before.get(column)}
    return f"{subject} was acknowledged." if changed == {"acknowledged_at"} else None


KIND = Kind(
    name="incidents",
    table="incidents",
    noun="incident",
    identity=("title",),
    fields=(
        Field("title", required=True),
        Field("status", "choice", choices={"open": (), "resolved": ("Closed",)}, default="open"),
        Field("severity", "choice", choices=SEVERITIES, description="Blank if neither an alert nor a person gave one."),
        Field(
            "assignee_id",
            "link",
            to="people",
            is_history=True,
            reverse=Reverse(None, "Open incidents assigned", lambda today: [clause("status", "eq", "open")]),
        ),
        Field(
            "nodes",
            "prose",
            description="The first assets and services to alert, separated by commas.",
            label="what is alerting",
            screen_label="Alerting",
        ),
        Field("opened_at", "moment", is_stamp=True, description="By default now."),
        Field("acknowledged_at", "moment", is_stamp=True, description="When somebody said that they had seen it."),
        Field("resolved_at", "moment", is_stamp=True),
        Field("cause", "prose", description="As a person confirmed it."),
        Field("notes", "prose"),
    ),
    in_files=False,
    computed={
        "alerts": counted("alerts WHERE incident_id = {t}.id", "How many it has had."),
        "alerts_firing": counted("alerts WHERE incident_id = {t}.id AND ends_at IS NULL", "How many have not cleared."),
        "finding": Computed(
            "text",
            """(SELECT summary FROM incident_investigations WHERE incident_id = {t}.id
                ORDER BY finished_at DESC NULLS LAST LIMIT 1)""",
            "Of its latest investigation. Nobody has confirmed it.",
        ),
        "timeline": Computed(
            "text",
            """(SELECT string_agg(to_char(at AT TIME ZONE 'UTC', 'MM-DD HH24:MI"Z" ') || text, '; ' ORDER BY at, step)
                FROM (SELECT * FROM incident_timeline WHERE incident_id = {t}.id
                      ORDER BY type IN ('alert', 'cleared'), at LIMIT 30) told)""",
            "Up to 30 events. Later alerts are left out first.",
        ),
    },
    rank=7,
    checks=(Check("Open incidents", [clause("status", "eq", "open")], "-opened_at", rank=1),),
    rules=(
        Invariant("incident_ends_after_it_opens", "invalid_input", "An incident cannot be resolved before it opens."),
        Invariant(
            "resolved_incident_has_a_time", "invalid_input", "A resolved incident, and no other, has an end time."
        ),
        ends_with(
            "incident_leaves_its_assignee",
            "assignee_id",
            people.LEFT,
            "unassigned",
            among="{t}.status = 'open'",
            setting="assignee_id = NULL",
        ),
    ),
    sentence=_sentence,
    subject=lambda incident, say: f'The incident "{incident["title"]}"',
)
