"""What searches know of each kind beyond its declaration, as data by table. In the SQL, `{t}` is the record."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from assetpilot.domain.records import GONE, OPEN_TASK, AssetRef, PersonRef
from assetpilot.domain.shapes import Nested, Shape, as_named, shape_of
from assetpilot.domain.where import Clause, clause, ends_within, none_of
from assetpilot.store.query import LIVE, OPEN, SEARCHED_COLUMNS, searchable


class Computed(NamedTuple):
    """A field that is worked out when it is asked for."""

    type: str
    sql: str
    description: str
    quotes: tuple[str, ...] | None = None
    """The columns that a text is made of, which may hold secrets. None stands for any of them."""


# All paths are worked out once for a query, and not once for each asset.
LOCATION_PATH = "((SELECT jsonb_object_agg(id, location_path(id)) FROM locations) -> CAST({} AS text))"
_TODAY = "CAST(:today AS date)"
_LOAN = "FROM checkouts loan WHERE loan.asset_id = {t}.id AND loan.in_at IS NULL"
_BOOK_VALUE = f"book_value({{t}}.purchase_cost, {{t}}.purchased_on, {{t}}.depreciation_months, {_TODAY})"
_SEATS_USED = "((SELECT count(*) FROM licence_seats WHERE licence_id = {t}.id) + {t}.unlisted_seats)"


def _loan_is_overdue(loan: str) -> str:
    """It is never NULL, and the index of open loans can serve it."""
    return f"({loan}.in_at IS NULL AND {loan}.due_on IS NOT NULL AND {loan}.due_on < {_TODAY})"


_TASK_IS_OVERDUE = f"({{t}}.{OPEN} AND {{t}}.due_on < {_TODAY})"


def _days_overdue(is_overdue: str, record: str) -> str:
    return f"CASE WHEN {is_overdue} THEN {_TODAY} - {record}.due_on ELSE 0 END"


def _count(rows: str, description: str) -> Computed:
    return Computed("number", f"(SELECT count(*) FROM {rows})", description)


def _ends(end: str) -> dict[str, Computed]:
    def either(column: str) -> str:
        return f"""coalesce((SELECT {column} FROM assets WHERE id = {{t}}.{end}_asset_id),
                            (SELECT name FROM services WHERE id = {{t}}.{end}_service_id))"""

    return {
        end: Computed("node", either("tag"), "An asset's tag or a service's name."),
        f"{end}_name": Computed("text", either("name"), f"The {end}'s name."),
        f"{end}_type": Computed(
            "text", f"CASE WHEN {{t}}.{end} > 0 THEN 'asset' ELSE 'service' END", "asset or service."
        ),
    }


def _in_graph(node: str) -> dict[str, Computed]:
    return {
        "dependencies": _count(f"dependencies WHERE source = {node}", "How many things it directly needs."),
        "dependents": _count(f"dependencies WHERE target = {node}", "How many things directly need it."),
    }


COMPUTED: dict[str, dict[str, Computed]] = {
    "assets": {
        "due_on": Computed("date", f"(SELECT due_on {_LOAN})", "Of its open checkout."),
        "overdue": Computed(
            "boolean", f"EXISTS (SELECT {_LOAN} AND {_loan_is_overdue('loan')})", "Out past its due date."
        ),
        "days_overdue": Computed(
            "number",
            f"coalesce((SELECT {_days_overdue(_loan_is_overdue('loan'), 'loan')} {_LOAN}), 0)",
            "0 if it is not.",
        ),
        "last_seen_on": Computed(
            "date", "(SELECT max(last_seen_on) FROM sightings WHERE asset_id = {t}.id)", "By any imported source."
        ),
        "book_value": Computed(
            "number", _BOOK_VALUE, "Straight-line. Blank without a cost, a purchase date and depreciation_months."
        ),
        "next_reserved_on": Computed(
            "date",
            f"(SELECT min(starts_on) FROM reservations WHERE asset_id = {{t}}.id AND ends_on >= {_TODAY})",
            "The start of its current or next reservation.",
        ),
        **_in_graph("{t}.id"),
    },
    "people": {
        "assets": _count(
            f"assets WHERE custodian_id = {{t}}.id AND {LIVE}", "How many they hold, bar retired and lost."
        ),
        "services": _count("services WHERE owner_id = {t}.id", "How many they own."),
    },
    "locations": {
        "site": Computed("text", f"({LOCATION_PATH.format('{t}.id')} ->> 0)", "The outermost location, or itself."),
        "assets": _count(
            f"unnest(locations_within({{t}}.id)) place JOIN assets ON location_id = place WHERE {LIVE}",
            "How many are there or within it, bar retired and lost.",
        ),
    },
    "licences": {
        "seats_used": Computed("number", _SEATS_USED, "With unlisted_seats."),
        "seats_free": Computed("number", f"({{t}}.seats - {_SEATS_USED})", "How many more can be given out."),
    },
    "incidents": {
        "alerts": _count("alerts WHERE incident_id = {t}.id", "How many it has had."),
        "alerts_firing": _count("alerts WHERE incident_id = {t}.id AND ends_at IS NULL", "How many have not cleared."),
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
    "stock": {"low": Computed("boolean", "({t}.quantity <= {t}.reorder_at)", "At or below reorder_at.")},
    "services": _in_graph("-{t}.id"),
    "dependencies": _ends("source") | _ends("target"),
    "checkouts": {
        "overdue": Computed("boolean", _loan_is_overdue("{t}"), "And still out."),
    },
    "maintenance_tasks": {
        "overdue": Computed("boolean", _TASK_IS_OVERDUE, "And still open."),
    },
}

# The fields that only the program's own look-ups have. No user sees them, so they hide no custom field.
INTERNAL: dict[str, dict[str, Computed]] = {
    "assets": {
        "names": Computed("text", searchable("{t}"), "What the trigram indexes are built on.", SEARCHED_COLUMNS),
    },
    "locations": {"assets_here": _count("assets WHERE location_id = {t}.id", "In any status, and not within it.")},
    "checkouts": {"days_overdue": Computed("number", _days_overdue(_loan_is_overdue("{t}"), "{t}"), "0 if it is not.")},
    "maintenance_tasks": {
        "days_overdue": Computed("number", _days_overdue(_TASK_IS_OVERDUE, "{t}"), "0 if it is not."),
        "open_due_on": Computed("date", f"CASE WHEN {{t}}.{OPEN} THEN {{t}}.due_on END", "Blank once it is closed."),
        "earliest_start": Computed("moment", "coalesce({t}.starts_at, '-infinity')", "Sorts a whole day first."),
    },
}

IS_OVERDUE = clause("overdue", "eq", True)
LOAN_IS_OPEN = clause("in_at", "empty")
TASK_IS_OPEN = clause("status", "in", OPEN_TASK)

# The order of a kind's own lists, if it is not the oldest first.
LIST_ORDER = {
    "assets": ("tag.exact",),
    "people": ("name.lower",),
    "locations": ("name.lower",),
    "services": ("criticality", "name.lower"),
}
# Open tasks, the soonest first, and then closed ones, the latest first.
TASKS_BY_URGENCY = ("open_due_on", "-due_on", "earliest_start")

# The internal field that trigram indexes serve. It also speeds a search of any column that it quotes.
INDEXED_TEXT = {"assets": "names"}
# The indexed columns in which a plural is the same value as its singular.
SPELT_FREELY = {"assets": ("category",)}

# Records that are over and done with, which a count could mislead by including: the field, the SQL and the words.
ENDED = {
    "assets": ("status", f"t.status IN {GONE}", "retired or lost"),
    "people": ("retired_on", "t.retired_on IS NOT NULL", "retired"),
    "checkouts": ("in_at", "t.in_at IS NOT NULL", "returned"),
    "maintenance_tasks": ("status", "t.status = 'cancelled'", "cancelled"),
}

# The id and the `mention` of each record, where a file does not link to it by its title.
FILE_MENTIONS = {
    # A person is written as the plainest reference that finds nobody else.
    "people": """
        SELECT id, CASE
            WHEN count(*) OVER (PARTITION BY lower(name)) = 1
                AND NOT EXISTS (SELECT FROM people o WHERE o.id <> p.id AND lower(o.email) = lower(p.name))
                AND NOT EXISTS (SELECT FROM people o WHERE o.id <> p.id AND lower(o.username) = lower(p.name))
            THEN name
            ELSE coalesce(email, username, name || ' (namesake ' || row_number() OVER (
                PARTITION BY lower(name), coalesce(email, username) ORDER BY id) || ')')
            END AS mention
        FROM people p""",
}
# The fields that a file has in another form than a search, and the joins that they need.
FILE_VALUES = {
    "dependencies": {
        "source": "coalesce(source_asset.tag, source_service.name)",
        "target": "coalesce(target_asset.tag, target_service.name)",
        "min_up": "whole_group.min_up",
    },
}
FILE_JOINS = {
    "dependencies": """
        LEFT JOIN assets source_asset ON source_asset.id = t.source_asset_id
        LEFT JOIN services source_service ON source_service.id = t.source_service_id
        LEFT JOIN assets target_asset ON target_asset.id = t.target_asset_id
        LEFT JOIN services target_service ON target_service.id = t.target_service_id
        LEFT JOIN (SELECT source, group_name, max(min_up) AS min_up FROM dependencies
                   WHERE group_name IS NOT NULL GROUP BY source, group_name) whole_group
            ON (whole_group.source, whole_group.group_name) = (t.source, t.group_name)""",
}


class Reminder(NamedTuple):
    kind: str
    where: Callable[[date], list[Clause]]
    """It is given today's date."""
    shape: Shape
    sort: tuple[str, ...]
    dated_by: str | None
    """The field whose change makes the record news again, as when a loan is extended or a licence is renewed."""


LOAN_DAYS, MAINTENANCE_DAYS, EXPIRY_DAYS = 2, 7, 30
_OF_LIVE_ASSET = none_of("asset.status", GONE)
_ASSET, _PERSON = shape_of(AssetRef), shape_of(PersonRef)
_LOAN_SHAPE = {
    "asset": Nested("asset", _ASSET),
    "person": Nested("person", _PERSON),
    **as_named("due_on", "days_overdue"),
}
_BY_DUE_DATE = ("due_on", "asset.tag.exact")

# By event.
REMINDERS = {
    "checkout.overdue": Reminder(
        "checkouts", lambda today: [IS_OVERDUE, *_OF_LIVE_ASSET], _LOAN_SHAPE, _BY_DUE_DATE, "due_on"
    ),
    "checkout.due": Reminder(
        "checkouts",
        lambda today: [LOAN_IS_OPEN, *ends_within("due_on", today, LOAN_DAYS), *_OF_LIVE_ASSET],
        _LOAN_SHAPE,
        _BY_DUE_DATE,
        "due_on",
    ),
    "maintenance.due": Reminder(
        "maintenance",
        lambda today: [
            TASK_IS_OPEN,
            clause("due_on", "le", today + timedelta(MAINTENANCE_DAYS)),
            *_OF_LIVE_ASSET,
        ],
        {
            "task_id": "id",
            "asset": Nested("asset", _ASSET),
            **as_named("kind", "due_on"),
            "assignee": Nested("assignee", _PERSON),
            "days_overdue": "days_overdue",
        },
        _BY_DUE_DATE,
        "due_on",
    ),
    "warranty.expiring": Reminder(
        "assets",
        lambda today: [*ends_within("warranty_until", today, EXPIRY_DAYS), *none_of("status", GONE)],
        {"asset": Nested(None, _ASSET), "expires_on": "warranty_until"},
        ("warranty_until", "tag.exact"),
        "warranty_until",
    ),
    "licence.expiring": Reminder(
        "licences",
        lambda today: ends_within("expires_on", today, EXPIRY_DAYS),
        as_named("id", "name", "seats", "expires_on"),
        ("expires_on", "name.exact"),
        "expires_on",
    ),
    "stock.low": Reminder(
        "stock",
        lambda today: [clause("low", "eq", True)],
        as_named("id", "name", "quantity", "reorder_at", "location"),
        ("name.exact",),
        None,
    ),
}
# By kind, the records that no reminder can cover, for want of a date or a level.
NOT_COVERED = {
    "assets": [clause("warranty_until", "empty"), *none_of("status", GONE)],
    "licences": [clause("expires_on", "empty")],
    "stock": [clause("reorder_at", "empty")],
}
