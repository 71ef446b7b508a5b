from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from assetpilot.domain import holding_notices
from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable
from assetpilot.domain.fields import Text
from assetpilot.domain.keys import fold
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import Bounded, ShownText, is_none
from assetpilot.domain.where import clause
from assetpilot.domain.wording import count, listing
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.saving import MAX_RECORDS
from assetpilot.store.inventory import confirmation_rounds as rounds
from assetpilot.store.inventory import editing
from assetpilot.store.inventory.references import resolve_ids, unknown_value
from assetpilot.store.notifying.notices import reaches_people, tell_people
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool

MAX_ASSETS = 25_000
_TABLE = "confirmation_rounds"
_LEFT_OUT = {"installed": "installed", "in_repair": "in maintenance", "of_leavers": "with people who have left"}


class Asking(ToolInput):
    action: Literal["ask", "remind", "report", "close"]
    round: Text | None = Field(None, description="Its name.")
    department: Text | None = None
    people: list[Text] = Field([], max_length=MAX_RECORDS)
    everyone: bool = False


class Dispute(BaseModel):
    person_name: str
    tag: str
    asset_name: str
    notes: str | None
    open_dispute: bool


class Unanswered(BaseModel):
    person: ShownText
    assets: int
    why: Literal["no_email", "no_channel", "failed"] | None = Field(exclude_if=is_none)


class Round(BaseModel):
    id: int
    round: str
    status: str
    summary: str
    people: int
    assets: int
    confirmed: int = Field(description="This and the next three count assets, and add up to `assets`.")
    disputed: int
    silent: int = Field(description="A message was sent, and there is no answer.")
    unreached: int = Field(description="No message reached them, and there is no answer.")
    disputes: Bounded[Dispute]
    silent_people: Bounded[Unanswered]
    unreached_people: Bounded[Unanswered]
    notes: list[str]


@tool(title="Ask holders to confirm", effect=Effect.DESTRUCTIVE, toolset="people", timeout=25)
def ask_holders(request: Asking, context: ToolContext) -> Round:
    """`ask` a department, some people or everyone, by message, to confirm what they hold. Then `remind` the silent,
    `report` the answers, or `close` the round. The kind confirmations has its rows.
    """
    tx, audiences = context.tx, sum(map(bool, (request.department, request.people, request.everyone)))
    if audiences != (1 if request.action == "ask" else 0):
        raise invalid_fields([("department", "To ask, and only then, give one of department, people and everyone")])
    if request.action == "ask":
        return _ask(request, context)
    (found,) = editing.lock_rows(tx, _TABLE, [_round_meant(tx, request)], linkable=True)
    done = ""
    if request.action == "remind":
        done = _remind(found, context)
    elif request.action == "close" and found["status"] == "open":
        editing.update(tx, _TABLE, found["id"], {"status": "closed", "closed_at": context.clock.now()})
        done = "The round is closed."
    return _report(found["id"], done, context)


def _ask(request: Asking, context: ToolContext) -> Round:
    tx, clock = context.tx, context.clock
    who, people = _audience(tx, request)
    counts = rounds.count_holdings(tx, people, clock.today())
    reasons = [f"{count(counts[why], 'asset')} {words}" for why, words in _LEFT_OUT.items() if why in counts]
    left_out = f" Left out: {listing(reasons)}." if reasons else ""
    if "asked" not in counts:
        raise AssetPilotError("not_found", f"Nobody was asked: nothing to confirm is recorded for them.{left_out}")
    if counts["asked"] > MAX_ASSETS:
        message = f"They hold {counts['asked']:,} assets, and a round takes {MAX_ASSETS:,}. Ask by department."
        raise AssetPilotError("too_large", message)
    name = request.round or _free_name(f"{who[:200]} {clock.today()}", people, context)
    round_id = editing.insert(tx, _TABLE, {"name": name, "scope": f"Asked: {who}.{left_out}", "asked_at": clock.now()})
    rounds.add_questions(tx, round_id, people, clock.local_now(), reaches_people(tx, holding_notices.ASKED))
    told = _send(round_id, name, context, is_reminder=False)
    return _report(round_id, f"A message is on its way to {_people(told)}." if told else "Nobody was told.", context)


def _audience(tx: Transaction, request: Asking) -> tuple[str, list[int]]:
    """Those who are asked can read the round's name, so the words name no person."""
    if request.everyone:
        return "Everyone", rounds.people_in(tx, None)
    if request.department:
        known = rounds.departments(tx)
        if not (spellings := [each for each in known if fold(each) == fold(request.department)]):
            distinct = sorted({fold(each): each for each in reversed(known)}.values())
            raise unknown_value("department", request.department, distinct, len(distinct))
        return request.department if request.department in spellings else spellings[0], rounds.people_in(tx, spellings)
    return "Chosen people", resolve_ids(tx, BY_NAME["people"], request.people)


def _free_name(wanted: str, people: list[int], context: ToolContext) -> str:
    """A request that is repeated by mistake must not send every message twice."""
    tx, name, number = context.tx, wanted, 1
    while taken := rounds.named(tx, name):
        if taken["status"] == "open" and rounds.asks_about_all(tx, taken["id"], people, context.clock.today()):
            message = f'The round "{printable(name)}" is open already. Remind its silent, or give the new one a name.'
            raise AssetPilotError("conflict", message, round=name)
        number += 1
        name = f"{wanted} ({number})"
    return name


def _round_meant(tx: Transaction, request: Asking) -> int:
    if request.round:
        return resolve_ids(tx, BY_NAME[_TABLE], [request.round])[0]
    open_ones = rounds.open_ones(tx)
    if len(open_ones) > 1:
        names = [printable(each["name"]) for each in open_ones[:10]]
        message = f"Say which round. The open ones are {listing(names, len(open_ones), shown=10)}."
        raise AssetPilotError("ambiguous", message, candidates=names)
    if (round_id := open_ones[0]["id"] if open_ones else rounds.latest(tx)) is None:
        raise AssetPilotError("not_found", "Nobody has been asked to confirm what they hold yet.")
    return round_id


def _remind(found: Row, context: ToolContext) -> str:
    tx, clock, name = context.tx, context.clock, printable(found["name"])
    if found["status"] == "closed":
        raise AssetPilotError("conflict", f'The round "{name}" is closed, so nobody was reminded.')
    if found["reminded_at"] and found["reminded_at"].astimezone(clock.zone).date() == clock.today():
        raise AssetPilotError("conflict", f'The silent of "{name}" were reminded today, and once a day is the limit.')
    rounds.retry_unreached(tx, found["id"], clock.today(), reaches_people(tx, holding_notices.ASKED))
    if not (told := _send(found["id"], found["name"], context, is_reminder=True)):
        return "Nobody was reminded."
    editing.update(tx, _TABLE, found["id"], {"reminded_at": clock.now()})
    return f"A reminder is on its way to {_people(told)}."


def _send(round_id: int, name: str, context: ToolContext, is_reminder: bool) -> int:
    by_person = groupby(rounds.awaited(context.tx, round_id, context.clock.today()), lambda each: each["person_id"])
    notices = {person: holding_notices.asked(name, list(things), is_reminder) for person, things in by_person}
    return tell_people(context.tx, notices, context.clock.now())


def _report(round_id: int, done: str, context: ToolContext) -> Round:
    tx, limit = context.tx, context.list_limit
    (found,) = editing.lock_rows(tx, _TABLE, [round_id], linkable=True)
    tally = rounds.tally(tx, round_id)
    disputes = [clause("round_id", "eq", round_id), clause("answer", "eq", "dispute")]
    summary = (
        f"{done} Of {count(tally['assets'], 'asset')} with {_people(tally['people'])}: "
        f"{tally['confirmed']:,} confirmed, {tally['disputed']:,} disputed, {tally['silent']:,} with no answer, "
        f"and {tally['unreached']:,} whose holder could not be reached."
    )
    return Round(
        id=round_id,
        round=found["name"],
        status=found["status"],
        summary=summary.strip(),
        notes=_notes(tx, found, tally),
        **{name: number for name, number in tally.items() if name in Round.model_fields},
        disputes=Lookup(tx, "confirmations", context.clock, disputes).page(Dispute, limit),
        silent_people=Bounded[Unanswered](**rounds.people_with(tx, round_id, "silent", limit)),
        unreached_people=Bounded[Unanswered](**rounds.people_with(tx, round_id, "unreached", limit)),
    )


def _notes(tx: Transaction, found: Row, tally: Row) -> list[str]:
    notes = [found["scope"]]
    if tally["silent"] or tally["unreached"]:
        notes.append("No answer does not mean that an asset is there, or that it is lost.")
    if found["status"] == "open":
        if tally["moved_on"]:
            moved_on = count(tally["moved_on"], "unanswered asset is", "unanswered assets are")
            notes.append(f"{moved_on} no longer with the person who was asked, who is not reminded of that.")
        if tally["of_leavers"]:
            of_leavers = count(tally["of_leavers"], "unanswered asset is", "unanswered assets are")
            notes.append(f"{of_leavers} with people who have left since, and who can no longer answer.")
        if not reaches_people(tx, holding_notices.ASKED):
            notes.append(
                f"No channel carries {holding_notices.ASKED} to each person. "
                "An admin can add one whose address is borrower. People can still answer on their own page."
            )
    return notes


def _people(number: int) -> str:
    return count(number, "person", "people")
