"""What a client of the contended soak may do. Every move is aimed at the same few records."""

import time
from collections.abc import Callable
from functools import partial
from random import Random
from string import ascii_lowercase

from soak.crowd import PAUSE_SECONDS, Crowd, at_once
from soak.exactly_once import NEW_IN_A_FILE
from soak.working_life import INCIDENT, working_life
from testkit.random_writes import ASSETS, ESTATE, PEOPLE, PLACES, SERVICES, Json, random_write

STORM = 50
FURTHEST_DAY = 3
"""No move plans anything for more days ahead."""
CATEGORIES = ("Laptop", "Server", "Gadget")
ERASING_ATTEMPTS = 5


def write(crowd: Crowd, chance: Random, key: str) -> None:
    days = [crowd.day(ahead) for ahead in range(FURTHEST_DAY + 1)]
    crowd.call(*random_write(chance, lambda kind: chance.choice(crowd.latest(kind) or [1]), days), key)


def wake_a_rule(crowd: Crowd, chance: Random, key: str) -> None:
    """The edits that have consequences, and that `write` makes seldom or never."""
    pick, person = chance.choice, chance.choice(PEOPLE)
    asset, other = chance.sample(ASSETS, 2)
    edits: list[tuple[str, str, Json]] = [
        ("assets", asset, {"category": pick(CATEGORIES)}),
        ("assets", asset, {"custodian": person, "status": "in_use"}),
        ("assets", asset, {"parent": other}),
        ("assets", asset, {"location": pick(PLACES)}),
        ("people", person, {"manager": pick(PEOPLE)}),
        ("people", person, {"retired_on": crowd.day(pick([0, 1]))}),
        ("category_types", "Gadget", {"held_as": pick(["personal", "installed", "unknown"])}),
        ("incidents", INCIDENT, {"assignee": person}),
    ]
    calls: list[tuple[str, Json]] = [
        ("update_records", {"kind": kind, "records": [name], "values": values}) for kind, name, values in edits
    ]
    member = {"source": SERVICES[0], "target": asset, "group": "pair", **pick([{}, {"min_up": 2}])}
    task = {"assets": [asset], "kind": "inspection", "due_on": crowd.day(1), "assignee": person}
    calls += [("create_records", {"kind": "dependencies", "records": [member]}), ("schedule_maintenance", task)]
    crowd.call(*pick(calls), key)


def restore(crowd: Crowd, chance: Random, key: str) -> None:
    """Or everybody would soon have left, and nothing would be free."""
    kind = chance.choice(["people", "people", "assets"])
    record = chance.choice(ESTATE[kind])
    name = record.get("tag", record["name"])
    values = {"retired_on": None} if kind == "people" else {"status": "available", "custodian": None}
    crowd.call("create_records", {"kind": kind, "records": [record]}, f"{key} add")
    if kind == "assets":
        crowd.call("checkin_asset", {"asset": name}, f"{key} in")
    crowd.call("update_records", {"kind": kind, "records": [name], "values": values}, key)


def undo(crowd: Crowd, chance: Random, key: str) -> None:
    if latest := crowd.confirmed[crowd.setting_up :][-5:]:
        crowd.call("undo_change", {"change": chance.choice(latest)}, key, "undos")


def approval(crowd: Crowd, chance: Random, key: str, note: str = "") -> None:
    """Two people answer at the same moment, and may disagree."""
    run = crowd.send("/agent/runs", {"prompt": f"Note {chance.choice(ASSETS)} {note or key}"}, key).json()["data"]
    path, answers = f"/agent/runs/{run['id']}", [{"approve": chance.random() < 0.7} for _ in range(2)]
    while (run := crowd.send(path).json()["data"])["finished_at"] is None:
        if run["status"] == "awaiting_approval":
            given = at_once(*(partial(crowd.send, f"{path}/approval", answer) for answer in answers))
            taken = {answer["approve"] for answer, reply in zip(answers, given, strict=True) if reply.is_success}
            crowd.happened += ["proposals approved" if each else "proposals denied" for each in taken]
        time.sleep(PAUSE_SECONDS)


def storm(crowd: Crowd, chance: Random, key: str) -> None:
    """Storms overlap, so most of an alert's arrivals are repeats."""
    labels = ({"alertname": f"Alarm {chance.randrange(40)}", "asset": chance.choice(ASSETS)} for _ in range(STORM))
    crowd.send("/alerts", {"alerts": [{"status": "firing", "labels": each} for each in labels]}).raise_for_status()
    crowd.happened.append("storms of alerts")


def sync(crowd: Crowd, chance: Random, key: str) -> None:
    crowd.send("/sources/snipe/sync", {}).raise_for_status()
    crowd.happened.append("syncs asked for")


def import_file(crowd: Crowd, chance: Random, key: str) -> None:
    """It adds assets and changes two shared ones. It is sent twice at once, and its last row may be spoilt."""
    mark, pick = f"FILE{key}", chance.choice
    rows = ["tag,name,category,status,location,custodian,purchased_on"]
    rows += [f"{mark}-{n},{mark} number {n},Monitor,available,{pick(PLACES)},," for n in range(NEW_IN_A_FILE)]
    for tag in chance.sample(ASSETS, 2):
        status, holder = pick([("in_use", pick(PEOPLE)), ("in_use", pick(PEOPLE)), ("retired", ""), ("", "")])
        rows.append(f"{tag},Thing {tag},{pick(CATEGORIES)},{status},{pick(PLACES)},{holder},")
    if chance.random() < 0.2:
        rows[-1] += "no day at all"
    send = partial(crowd.send, "/imports?kind=assets&create_missing=true&resolve=source", "\n".join(rows).encode(), key)
    # A refusal is not stored, so one of the two may be refused and the other made.
    told = {answer.json()["data"]["change_id"] for answer in at_once(send, send) if answer.is_success}
    if len(told) > 1:
        crowd.faults.append(f"The import of {mark} was answered with two changes")
    crowd.imports[mark] = change = next(iter(told), None)
    if change:
        crowd.confirmed.append(change)
    else:
        crowd.happened.append("imports refused")


def merge(crowd: Crowd, chance: Random, key: str) -> None:
    """A duplicate of a shared record is given things, and is given one more just as it is merged."""
    twin, kind = f"Twin-{key}", chance.choice(["people", "assets"])
    record = {"name": twin} if kind == "people" else {"tag": twin, "name": twin}
    crowd.call("create_records", {"kind": kind, "records": [record]}, f"{key} add")
    person, asset = chance.choice(PEOPLE), chance.choice(ASSETS)
    if kind == "people":
        keep, gifts = person, _gifts(crowd, chance, twin, asset)
    else:
        keep, gifts = asset, _gifts(crowd, chance, person, twin)
        crowd.send("/alerts", {"alerts": [{"status": "firing", "labels": {"alertname": twin, "asset": twin}}]})
    crowd.call(*gifts[0], f"{key} first")
    at_once(
        partial(crowd.call, "merge_records", {"kind": kind, "keep": keep, "drop": twin}, key),
        partial(crowd.call, *gifts[1], f"{key} second"),
    )


def request(crowd: Crowd, chance: Random, key: str) -> None:
    """Two people decide it at once, and then two fulfil it at once."""
    wishes = [("equipment", "Wire"), ("equipment", "Monitor"), ("equipment", "Laptop"), ("licence", "Writer")]
    type, item = chance.choice(wishes)
    filed = crowd.call("create_request", {"person": chance.choice(PEOPLE), "type": type, "item": item}, key)

    def answer(action: str, who: str) -> Callable[[], Json]:
        return partial(crowd.call, "answer_request", {"request": filed["id"], "action": action}, f"{key} {who}")

    if filed:
        at_once(answer("approve", "a"), answer(chance.choice(["approve", "approve", "deny", "withdraw"]), "b"))
        at_once(answer("fulfil", "c"), answer("fulfil", "d"))


def plan_a_day(crowd: Crowd, chance: Random, key: str) -> None:
    """Plans a joiner's kit or a leaving. Sometimes the day is then moved, or called off."""
    (person, successor), day = chance.sample(PEOPLE, 2), crowd.day(chance.choice([1, 1, 2]))
    field = chance.choice(["starts_on", "starts_on", "leaves_on"])

    def set_day(day: str | None, step: str) -> None:
        crowd.call("update_records", {"kind": "people", "records": [person], "values": {field: day}}, f"{key} {step}")

    if field == "starts_on":
        set_day(day, "set")
        kits: list[Json] = [{"assets": [chance.choice(ASSETS)]}, {"any_of": ["Laptop"]}, {"licences": ["Writer"]}, {}]
        kit = {"stock": ["Wire"], **chance.choice(kits)}
        crowd.call("equip_person", {"person": person, "on": day, "permanent": True, **kit}, key)
    else:
        crowd.call("offboard_person", {"person": person, "successor": successor, "on": day}, key)
    if chance.random() < 0.3:
        set_day(chance.choice([None, crowd.day(1), crowd.day(FURTHEST_DAY)]), "move")


def erase(crowd: Crowd, chance: Random, key: str) -> None:
    """Somebody takes shared things, is written about, and is erased just as one of those things comes back."""
    word = "zq" + "".join(chance.choices(ascii_lowercase, k=8))
    name, email, asset = f"Quilla {word.title()}", f"{word}@example.com", chance.choice(ASSETS)
    record = {"name": name, "email": email, "username": f"q{word}", "manager": chance.choice(PEOPLE)}
    if not crowd.call("create_records", {"kind": "people", "records": [record]}, f"{key} add"):
        return
    note = {"kind": "assets", "records": [asset], "values": {"notes": f"Ask {name} at {email}"}}
    for number, (tool, given) in enumerate([*_gifts(crowd, chance, name, asset)[:3], ("update_records", note)]):
        crowd.call(tool, given, f"{key} {number}")
    if chance.random() < 0.3:
        approval(crowd, chance, f"{key} run", email)

    def erase_them() -> None:
        for _ in range(ERASING_ATTEMPTS):
            answer = crowd.send("/erasures", {"person": email}, key)
            if answer.status_code != 409:  # A run that has read of them is still answering.
                crowd.confirmed.append(answer.raise_for_status().json()["data"]["change_id"])
                crowd.erased.append(word)
                return
            time.sleep(PAUSE_SECONDS)

    at_once(erase_them, partial(crowd.call, "checkin_asset", {"asset": asset}, f"{key} in"))


def _gifts(crowd: Crowd, chance: Random, person: str, asset: str) -> list[tuple[str, Json]]:
    """Calls that link something to the person or the asset, in any order."""
    reserved = {"asset": asset, "person": person, "starts_on": crowd.day(2), "ends_on": crowd.day(2)}
    seat = {"licence": "Writer", **chance.choice([{"person": person}, {"asset": asset}])}
    task = {"assets": [asset], "kind": "repair", "due_on": crowd.day(1), "assignee": person}
    gifts: list[tuple[str, Json]] = [
        ("checkout_asset", {"asset": asset, "person": person, "due_on": crowd.day(1)}),
        ("equip_person", {"person": person, "on": crowd.day(1), "permanent": True, "assets": [asset]}),
        ("create_request", {"person": person, "type": "equipment", "item": "Wire", "reason": f"For {person}"}),
        ("create_records", {"kind": "reservations", "records": [reserved]}),
        ("create_records", {"kind": "licence_seats", "records": [seat]}),
        ("schedule_maintenance", task),
    ]
    return chance.sample(gifts, len(gifts))


SHARES: dict[Callable[[Crowd, Random, str], None], int] = {
    write: 41,
    wake_a_rule: 14,
    restore: 10,
    undo: 7,
    plan_a_day: 6,
    approval: 4,
    request: 4,
    merge: 4,
    import_file: 3,
    erase: 2,
    storm: 2,
    sync: 2,
    working_life: 1,
}
