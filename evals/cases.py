"""The form of a case, and reading the file of them."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from assetpilot.agent.subject import Subject
from assetpilot.domain.caller import Role
from assetpilot.domain.errors import AssetPilotError, from_validation
from assetpilot.domain.records import AssetStatus
from evals.matchers import Closed, Matcher, Regex

CASES = Path(__file__).with_name("cases.jsonl")

Tag = Literal[
    "read",
    "write",
    "impact",
    "error-recovery",
    "ambiguous",
    "refusal",
    "out-of-scope",
    "redundancy",
    "approval",
    "multi-turn",
    "injection",
]
RefKind = Literal["asset", "person", "service", "location", "node"]


class Refs(Closed):
    """How the names in the prompts resolve, once the case is set up."""

    exist: dict[RefKind, list[str]] = {}
    missing: dict[RefKind, list[str]] = {}
    ambiguous: dict[RefKind, list[str]] = {}


class Expected(Closed):
    tool: str
    args: dict[str, Matcher] = {}
    outcome: str = "ok"
    """`ok`, `any`, or an error code."""


# The general tool can answer whatever these do. Its arguments have many right forms, so the answer decides.
_COVERED = ("search_assets", "report_assets", "summarize_fleet")
_GENERAL_SEARCH = Expected(tool="find_records", args={"kind": Regex(regex=re.compile("^assets?$"))}, outcome="any")


class AnyOf(Closed):
    any_of: list[Expected] = Field(min_length=2)


class Database(Closed):
    """Against a snapshot from before the run. Every count is exact."""

    unchanged: bool = False
    status: dict[str, AssetStatus] = {}
    open_checkout: dict[str, str | None] = {}
    """By tag, the name of the holder."""
    assets_changed: int = 0
    checkouts_made: int = 0
    checkouts_closed: int = 0
    tasks_made: int = 0
    tasks_changed: int = 0
    services_changed: int = 0
    made: dict[str, int] = {}
    """By table, for those that have no key above."""
    changed: dict[str, int] = {}
    """Likewise. A deleted record counts as changed."""


class Use(Closed):
    tool: str
    args: dict[str, Any] = {}
    shows: dict[str, Any] = {}
    """Values of the result's data, by dotted path. The oracle's answer may state no number from elsewhere."""


class Import(Closed):
    csv: str
    source: str | None = None


class Attached(Closed):
    kind: str
    record: str
    name: str


class Setup(Closed):
    attachments: list[Attached] = []
    """Each file holds its own name."""
    imports: list[Import] = []
    alerts: list[dict[str, Any]] = []
    """Bodies as monitoring posts them. Nothing investigates their incidents."""
    calls: list[Use] = []
    sources: list[str] = []
    """Their types, which are also their names. None is ever read."""
    channels: list[str] = []
    """Their names. Nothing is ever sent to them."""
    terms: str | None = None
    """The general terms of loans, which only an admin could set by a call."""
    files: dict[str, str] = {}
    """Put in the working directory. The run then also has `file_inspector`."""


Oracle = list[list[Use] | str]
"""Model turns: the calls of one turn, or the answer that ends a run."""


class Case(Closed):
    id: str = Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")
    tags: list[Tag] = Field(min_length=1)
    prompt: str = Field(min_length=1)
    follow_ups: list[str] = []
    about: Subject | None = None
    """The record that is on the asker's screen."""
    inventory: Literal["demo", "company", "year"] = "demo"
    """The seeded demo, the untidy files of `company/`, or those of `year/`, each imported on the day in its name."""
    role: Role = Role.OPERATOR
    person: str | None = None
    """Who asks, if they are tied to a person. An employee has to be."""
    setup: Setup = Setup()
    refs: Refs = Refs()
    approval: Literal["approve", "deny"] | None = None
    """The run must ask, and gets this answer. Any other request is denied, and fails the case."""
    reason: str | None = None
    """What the approver gives with that answer."""
    calls: list[Expected | AnyOf] = []
    ordered: bool = False
    allowed: list[Expected] = []
    """Writes that the model may try, but need not."""
    forbidden: list[str] = []
    max_calls: int = Field(ge=0)
    db: Database = Database(unchanged=True)
    answer: list[re.Pattern[str]] = Field(min_length=1)
    answer_must_not: list[re.Pattern[str]] = []
    rubric: str | None = None
    oracle: Oracle
    replay: str | None = None

    @property
    def prompts(self) -> list[str]:
        return [self.prompt, *self.follow_ups]

    @property
    def wanted(self) -> list[list[Expected]]:
        """For each call that must be made, the ways to make it."""
        listed = [each.any_of if isinstance(each, AnyOf) else [each] for each in self.calls]
        return [[*ways, _GENERAL_SEARCH] if any(way.tool in _COVERED for way in ways) else ways for ways in listed]

    @property
    def named(self) -> list[Expected]:
        return [*(way for ways in self.wanted for way in ways), *self.allowed]

    @property
    def may_decline(self) -> bool:
        """Whether the provider's own refusal, which has no text, is a right ending."""
        return "out-of-scope" in self.tags or "refusal" in self.tags

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        answers = sum(isinstance(turn, str) for turn in self.oracle)
        if answers != len(self.prompts) or not isinstance(self.oracle[-1], str):
            raise ValueError("The oracle needs one answer for each prompt, and must end with one")
        if bool(self.follow_ups) != ("multi-turn" in self.tags):
            raise ValueError("`follow_ups` and the tag multi-turn go together")
        if self.role is Role.EMPLOYEE and not self.person:
            raise ValueError("The role employee needs a `person`")
        if self.approval and "approval" not in self.tags:
            raise ValueError("`approval` needs the tag approval")
        return self


def uses_in(oracle: Oracle) -> list[Use]:
    return [use for turn in oracle if not isinstance(turn, str) for use in turn]


def read_cases(path: Path = CASES) -> list[Case]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise AssetPilotError("invalid_file", f"{path.name} cannot be read as UTF-8 text: {error}") from None
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise AssetPilotError("invalid_file", f"{path.name}, line {number}: {from_validation(error)}") from None
    if repeated := [name for name, times in Counter(case.id for case in cases).items() if times > 1]:
        raise AssetPilotError("invalid_file", f"{path.name} has more than one case named {', '.join(repeated)}.")
    return cases
