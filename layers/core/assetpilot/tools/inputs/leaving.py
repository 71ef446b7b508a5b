"""Offboarding, which a tool does at once and the job runner on somebody's last day."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from assetpilot.domain.kinds.assets import in_reminder
from assetpilot.domain.notices import Notice
from assetpilot.domain.records import GONE
from assetpilot.domain.wording import count, listing
from assetpilot.inventory import rules
from assetpilot.store.inventory import editing, offboarding, plans, retirement
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.contract import ToolContext
from assetpilot.tools.inputs.telling import Party, first_lines, tell_of_failure, tell_parties


@dataclass
class Holdings:
    services: list[Row]
    lent: list[Row] = field(default_factory=list)
    installed: list[Row] = field(default_factory=list)
    gone: list[Row] = field(default_factory=list)
    undecided: list[Row] = field(default_factory=list)

    @property
    def duties(self) -> str | None:
        """What needs a successor, in words."""
        numbers = {"service": len(self.services), "installed asset": len(self.installed)}
        return " and ".join(count(number, noun) for noun, number in numbers.items() if number) or None


@dataclass(frozen=True)
class Left:
    followed: Counter[str]
    tasks: int
    reports: int
    told: list[Party]


def lock_holdings(tx: Transaction, person_id: int, last_day: date) -> Holdings:
    """Each loan has the due date that leaving gives it. One that is due sooner keeps its own."""
    assets = offboarding.lock_holdings(tx, person_id)
    held = Holdings(offboarding.lock_services(tx, person_id))
    for asset in assets:
        if asset["status"] in GONE:
            held.gone.append(asset)
        elif asset["lent"]:
            held.lent.append(asset | {"due_on": min(asset["due_on"] or last_day, last_day)})
        elif asset["held_as"] == "installed":
            held.installed.append(asset)
        else:
            held.undecided.append(asset)
    return held


def offboard(context: ToolContext, person: Row, last_day: date, successor_id: int | None, held: Holdings) -> Left:
    """For a day that has come. The caller has locked the person and the successor."""
    tx, now, person_id = context.tx, context.clock.local_now(), person["id"]
    tasks = reports = 0
    if successor_id:
        offboarding.hand_over(tx, _ids(held.installed), _ids(held.services), successor_id)
        tasks = retirement.hand_over_tasks(tx, person_id, successor_id)
        reports = retirement.hand_over_reports(tx, person_id, successor_id)
    called_in = offboarding.call_in(tx, _ids(held.lent), last_day)
    rules.enforce(tx, now)
    offboarding.retire(tx, person_id, last_day)
    # They may have been retired before, and been reported with more since.
    followed = rules.catch_up(tx, "people", [person_id], now)
    if held.lent or held.undecided or held.duties:
        # They have left, whatever they may still hold. A check shows it until it is settled.
        rules.pass_over(tx)
    is_news = bool(called_in) or person["retired_on"] != last_day
    return Left(followed, tasks, reports, _announce(context, person, last_day, held) if is_news else [])


def leave_as_planned(context: ToolContext, person_id: int) -> None:
    """They leave in any case. What nobody can take over stays on their record, and IT is told."""
    tx, today = context.tx, context.clock.today()
    seen = plans.handover_of(tx, person_id)
    person = offboarding.lock_people(tx, [person_id, *([seen["successor_id"]] if seen else [])]).get(person_id)
    if not person or not is_due_to_leave(person, today):
        return
    handover, problems = plans.handover_of(tx, person_id), []
    successor_id = handover["successor_id"] if handover else None
    successor = offboarding.lock_people(tx, [successor_id])[successor_id] if successor_id else None
    if handover and successor and not _can_take_over(successor, person["leaves_on"]):
        problems.append(f"{successor['name']} was to take over, and has left.")
        editing.update(tx, "plans", handover["id"], {"problem": problems[0]})
        successor_id = None
    held = lock_holdings(tx, person_id, person["leaves_on"])
    offboard(context, person, person["leaves_on"], successor_id, held)
    if held.duties and not successor_id:
        names = [*(each["name"] for each in held.services), *(each["tag"] for each in held.installed)]
        problems.append(f"Nobody has taken over {listing(names, shown=10)}. Offboard them again with a successor.")
    if problems:
        tell_of_failure(context, person, f"{person['name']} has left, and nothing was handed over.", problems)


def _can_take_over(successor: Row, day: date) -> bool:
    """After downtime their own last day may have come too. If it was a later one, they pass everything on in turn."""
    return not successor["retired_on"] and not is_due_to_leave(successor, day)


def is_due_to_leave(person: Row, today: date) -> bool:
    return not person["retired_on"] and person["leaves_on"] is not None and person["leaves_on"] <= today


def _announce(context: ToolContext, person: Row, last_day: date, held: Holdings) -> list[Party]:
    lines = [_line(asset) for asset in held.lent]
    lines += [
        f"{in_reminder({'asset': asset})} is recorded with them, though not as a loan." for asset in held.undecided
    ]
    facts = {
        "person_id": person["id"],
        "last_day": last_day,
        "to_collect": [{key: asset[key] for key in ("id", "tag", "name", "due_on")} for asset in held.lent],
    }
    when = "is today" if last_day == context.clock.today() else f"was {last_day}"
    things = count(len(held.lent), "asset is", "assets are") if held.lent else "No loan is"
    summary = f"{person['name']}'s last day {when}. {things} to be collected."
    to_leaver = None
    if held.lent:
        asking = f"Your last day {when}. Please return {count(len(held.lent), 'asset')} to IT."
        to_leaver = Notice("person.left", asking, first_lines(lines[: len(held.lent)]), facts=facts)
    return tell_parties(context, person, to_leaver, Notice("person.left", summary, first_lines(lines), facts=facts))


def _line(asset: Row) -> str:
    in_repair = " It is in maintenance, so IT may have it already." if asset["status"] == "maintenance" else ""
    return f"{in_reminder({'asset': asset})}, due on {asset['due_on']}.{in_repair}"


def _ids(rows: list[Row]) -> list[int]:
    return [row["id"] for row in rows]
