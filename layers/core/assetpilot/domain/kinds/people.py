from typing import get_args

from assetpilot.domain.kind_parts import (
    Check,
    Computed,
    Ended,
    Own,
    Reverse,
    counted,
)
from assetpilot.domain.kinds.declaration import Field, Harm, Kind, State
from assetpilot.domain.records import GONE, PersonStatus
from assetpilot.domain.rules import After, Consequence, Invariant, Policy, Stage
from assetpilot.domain.sentences import advice
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause

EMPLOYEE_NUMBER_HEADERS = (
    *("Employee Number", "Employee ID", "Employee No", "Employee Num", "Staff ID", "Staff Number"),
    *("Personnel Number", "Emp ID", "Emp No", "Personalnummer"),
)
_GIVEN_NOTHING = "name || ' is retired from the inventory, and can be given nothing.'"
# retired_on is set only once it is true. A day that is still to come is kept in leaves_on.
RETIRED = Stage("people", "retired_on", "{value} IS NOT NULL", _GIVEN_NOTHING)
# Nothing is taken from someone whose last day is still to come.
LEFT = Stage("people", "retired_on", "CAST({value} AS date) <= {today}", _GIVEN_NOTHING)

_AND_MORE = "CASE WHEN count(*) > 1 THEN format(' and %s more', count(*) - 1) ELSE '' END"
_DUTIES = f"""CASE WHEN {{t}}.retired_on IS NOT NULL THEN {{t}}.name || ' still ' || coalesce(
    (SELECT 'holds ' || min(tag) || {_AND_MORE} FROM assets
     WHERE custodian_id = {{t}}.id AND status NOT IN ('retired', 'lost')),
    (SELECT 'owns ' || min(name) || {_AND_MORE} FROM services WHERE owner_id = {{t}}.id))
    || ', which a retired person cannot.' END"""

# It goes by the dates alone, so it is right from midnight, before the job runner has acted.
_STATUS = """CASE WHEN least({t}.retired_on, {t}.leaves_on) <= {today} THEN 'left'
    WHEN coalesce({t}.retired_on, {t}.leaves_on) IS NOT NULL AND ({t}.starts_on > {today}) IS NOT TRUE THEN 'leaving'
    WHEN {t}.starts_on > {today} THEN 'joining' ELSE 'active' END"""

# A person is written as the plainest reference that finds nobody else.
_MENTION = """
    SELECT id, CASE
        WHEN count(*) OVER (PARTITION BY lower(name)) = 1
            AND NOT EXISTS (SELECT FROM people o WHERE o.id <> p.id AND lower(o.email) = lower(p.name))
            AND NOT EXISTS (SELECT FROM people o WHERE o.id <> p.id AND lower(o.username) = lower(p.name))
            AND NOT EXISTS (SELECT FROM people o WHERE o.id <> p.id AND lower(o.employee_number) = lower(p.name))
        THEN name
        ELSE coalesce(email, username, employee_number, name || ' (namesake ' || row_number() OVER (
            PARTITION BY lower(name), coalesce(email, username, employee_number) ORDER BY id) || ')')
        END AS mention
    FROM people p"""


def _harm(before: State, after: State) -> Harm | None:
    if after.get("retired_on") and not before["retired_on"]:
        return "retired"
    return "leaving" if after.get("leaves_on") else None


def _cautions(person: State) -> dict[str, str]:
    starts_on, leaves_on = person["starts_on"], person["leaves_on"]
    if starts_on and leaves_on and leaves_on < starts_on:
        return {"starts_on leaves_on": f"The last day, {leaves_on}, is before the first, {starts_on}."}
    return {}


KIND = Kind(
    name="people",
    table="people",
    noun="person",
    plural="people",
    fields=(
        Field("name", required=True, headers=("Full Name", "Display Name"), keeps_former=True),
        Field("email", headers=("Email Address", "Mail"), is_code=True, is_email=True, keeps_former=True),
        Field("username", headers=("Login",), keeps_former=True),
        Field(
            "employee_number",
            headers=EMPLOYEE_NUMBER_HEADERS,
            is_code=True,
            keeps_former=True,
        ),
        Field("department", headers=("Dept",), is_suggested=True),
        Field("retired_on", "day", merged="apart", description="Null brings a retired person back."),
        Field(
            "manager_id",
            "link",
            to="people",
            is_history=True,
            headers=("Reports To",),
            reverse=Reverse(
                "reports", "Reports", lambda today: [clause("retired_on", "empty")], as_named("id", "name")
            ),
        ),
        Field("starts_on", "day", label="first day", screen_label="First day", description="Their first day."),
        Field(
            "leaves_on",
            "day",
            label="last day",
            screen_label="Last day",
            merged="apart",
            description="Their last day, on which they are offboarded. Null calls that off.",
        ),
    ),
    computed={
        "status": Computed(
            "text",
            _STATUS,
            "joining, active, leaving or left.",
            quotes=(),
            is_searched=False,
            choices=get_args(PersonStatus),
        ),
        "assets": counted(
            f"assets WHERE custodian_id = {{t}}.id AND status NOT IN {GONE}",
            "How many they hold, bar retired and lost.",
        ),
        "services": counted("services WHERE owner_id = {t}.id", "How many they own."),
    },
    order=("name.lower",),
    ended=Ended("retired_on", "{t}.retired_on IS NOT NULL", "retired"),
    rank=2,
    checks=(
        Check(
            "Leavers who are not offboarded",
            [clause("retired_on", "empty"), clause("leaves_on", "lt", "today")],
            "leaves_on",
            rank=3,
            is_rare=True,
            description="Their last day is over, and the job runner has not acted on it.",
        ),
    ),
    file_mention=_MENTION,
    retired=lambda person, today: {"retired_on": person["retired_on"] or today},
    harm=_harm,
    cautions=_cautions,
    before_removing=advice("offboard"),
    closed=RETIRED,
    file_columns={"first_name": ("Given Name",), "last_name": ("Surname", "Family Name")},
    file_needs=(("name", "first_name", "last_name", "email", "username"),),
    own=Own("{t}.id = {me}", ("name", "email", "username", "employee_number", "department", "manager_id", "starts_on")),
    rules=(
        Invariant("people_email_key", "conflict", "Another person has this email."),
        Invariant("people_username_key", "conflict", "Another person has this username."),
        Invariant("people_employee_number_key", "conflict", "Another person has this employee number."),
        Consequence(
            "coming_retirement_is_a_last_day",
            (After("retired_on", "CAST(new AS date) > {today}", "people"),),
            """UPDATE people SET leaves_on = retired_on, retired_on = NULL
               WHERE id = ANY (:ids) AND retired_on > {today}""",
            in_undo="always",
        ),
        # Otherwise the job runner would retire them again.
        Consequence(
            "return_ends_leaving",
            (After("retired_on", "new IS NULL AND after IS NOT NULL"),),
            "UPDATE people SET leaves_on = NULL WHERE id = ANY (:ids) AND retired_on IS NULL AND leaves_on <= {today}",
            in_undo="always",
        ),
        Policy(
            "leaver_holds_nothing",
            (After("retired_on", "old IS NULL"),),
            _DUTIES,
            code="in_use",
            advice=advice("offboard"),
        ),
    ),
)
