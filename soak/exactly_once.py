"""What must happen once and no more: an import, the answers to a request, and the work of a day."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from assetpilot.store.transaction import Row, Transaction
from soak.trail import Step

NEW_IN_A_FILE = 6
DAILY_EVENTS = ("digest", "schedule.answered")
_NEXT_STATUS = {"open": ("approved", "denied", "fulfilled", "withdrawn"), "approved": ("fulfilled", "withdrawn")}
_GIFTS = {"asset_id": "checkouts", "licence_id": "licence_seats", "stock_id": "handouts"}

Deliveries = Iterable[tuple[str, Row]]
"""Each event that reached the webhook, after the id that it came under."""


def broken_imports(steps: Sequence[Step], told: Mapping[str, str | None]) -> Iterator[str]:
    """A file's new assets, whose tags begin with its mark, all come with the change that its client was told of."""
    added: dict[str, Counter[str]] = defaultdict(Counter)
    for step in steps:
        if step.operation == "import":
            for asset in step.added("assets"):
                added[asset["tag"].partition("-")[0]][step.id] += 1
    for mark, change in told.items():
        if added[mark] != ({change: NEW_IN_A_FILE} if change else {}):
            yield f"the import of {mark} was answered with change {change}, and added {dict(added[mark])}"


def misanswered_requests(steps: Sequence[Step]) -> Iterator[str]:
    """A request only goes forward, unless a step is undone. An answer takes one step, and gives at most one thing."""
    for step in (each for each in steps if each.operation != "undo"):
        moves = [(old, new) for old, new in step.changed("requests", "status") if old and new]
        for old, new in moves:
            if new["status"] not in _NEXT_STATUS.get(old["status"], ()):
                yield f"request {new['id']} went from {old['status']} to {new['status']} in {step}"
        if step.operation != "answer_request":
            continue
        if len(moves) != 1:
            yield f"{step} took {len(moves)} requests a step further"
            continue
        request, given = moves[0][1], sum(len(step.added(table)) for table in _GIFTS.values())
        if request["status"] != "fulfilled":
            right = [0]
        elif request["type"] == "equipment":
            right = [1]
        else:  # They may have the seat already, and a repair may or may not bring a replacement.
            right = [0, 1]
        if given not in right:
            yield f"request {request['id']} was {request['status']} with {given} things given in {step}"


def given_on_their_day(step: Step) -> list[Row]:
    """The plans for kit that the worker has carried out in this change."""
    return step.removed("plans") if (step.face, step.operation) == ("schedule", "equip_person") else []


def left_on_their_day(step: Step) -> list[Row]:
    return [new for _, new in step.changed("people", "retired_on")] if step.face == "schedule" else []


def mistimed_actions(steps: Sequence[Step]) -> Iterator[str]:
    """The worker gives what was planned and nothing else, never early, and retires a leaver as of their last day."""
    for step in (each for each in steps if each.face == "schedule"):
        plans = [plan for plan in given_on_their_day(step) if not plan["successor_id"]]
        for plan in plans:
            if plan["planned_on"] > step.today:
                yield f"plan {plan['id']} for {plan['planned_on']} was carried out on {step.today}"
        for link, table in _GIFTS.items():
            planned = Counter((plan["person_id"], plan[link]) for plan in plans if plan[link])
            given = Counter((each["person_id"], each[link]) for each in step.added(table) if not each.get("implied"))
            if link != "stock_id":  # What they have already is not given again.
                held = step.before[table].values()
                planned -= Counter((each["person_id"], each[link]) for each in held if not each.get("in_at"))
            if given != planned:
                yield f"{step} added {given.total()} {table}, where the plans were for {planned.total()}"
        for person in left_on_their_day(step):
            if person["retired_on"] != person["leaves_on"] or person["leaves_on"] > step.today:
                yield f"person {person['id']}, whose last day is {person['leaves_on']}, was retired on {step.today}"


def still_due(tx: Transaction, today: str) -> Iterator[str]:
    for plan in tx.rows("SELECT id, planned_on FROM plans WHERE problem IS NULL"):
        if str(plan["planned_on"]) <= today:
            yield f"plan {plan['id']} for {plan['planned_on']} still waits on {today}"
    for person in tx.rows("SELECT id, leaves_on FROM people WHERE retired_on IS NULL AND leaves_on IS NOT NULL"):
        if str(person["leaves_on"]) <= today:
            yield f"person {person['id']}, whose last day was {person['leaves_on']}, is still there on {today}"


def daily_messages(deliveries: Deliveries) -> Counter[tuple[str, str]]:
    """How many distinct ones there were, by type and day."""
    events = dict(deliveries).values()
    return Counter((each["type"], each["timestamp"][:10]) for each in events if each["type"] in DAILY_EVENTS)


def miscounted_messages(steps: Sequence[Step], deliveries: Deliveries, today: str) -> Iterator[str]:
    """A day that the server saw little of may lack its daily messages, but the last has them, and none has two."""
    events = dict(deliveries)
    daily = daily_messages(events.items())
    for type, day in sorted({*daily, *((type, today) for type in DAILY_EVENTS)}):
        if daily[type, day] != 1:
            yield f"{type} was sent {daily[type, day]} times on {day}"
    told = Counter(each["data"]["person_id"] for each in events.values() if each["type"] == "person.joined")
    kits = ([plan for plan in given_on_their_day(step) if not plan["successor_id"]] for step in steps)
    equipped = Counter(kit[0]["person_id"] for kit in kits if kit)
    for id in sorted(told | equipped):
        if told[id] != equipped[id]:
            yield f"person {id} was given kit {equipped[id]} times, and that was announced {told[id]} times"
