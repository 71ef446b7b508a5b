"""For each kind of record: how it is shown, what a change must respect, and what deleting it means."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.log_groups import with_groups
from assetpilot.domain.records import Location
from assetpilot.domain.wording import count
from assetpilot.store import assets, checkouts, directory, editing
from assetpilot.store.references import LOCATION, PERSON, require, resolve_node
from assetpilot.store.transaction import Row, Transaction

DETAIL_LIMIT = 100
_EDGE_ENDS = ("source", "target")


@dataclass(frozen=True)
class Rules:
    table: str
    noun: str
    show: Callable[[Transaction, int, date], BaseModel]
    columns: Callable[[Transaction, Row, Row], Row] = lambda tx, given, current: given
    """From the given fields, and the row as it is (empty for a new one), to the columns to write."""
    instead_of_deleting: Callable[[Transaction, Row, date], Row | None] = lambda tx, row, today: None
    """The columns that retire a record that has a history. Raises if it is still in use."""


def _asset_columns(tx: Transaction, given: Row, current: Row) -> Row:
    given = _folding_log_groups(given, current)
    if given.get("location_id"):
        require(tx, LOCATION, given["location_id"])
    _require_person(tx, given.get("custodian_id"), current.get("custodian_id"))
    wanted = current | given
    if current and (checkout := checkouts.open_checkout(tx, current["id"])):
        if (
            wanted["status"] not in ("checked_out", "maintenance", "lost")
            or wanted["custodian_id"] != checkout.person.id
        ):
            raise _checked_out(current, checkout.person.name)
    elif wanted.get("status") == "checked_out":
        raise AssetPilotError("invalid_input", "status: Check an asset out with the tool checkout_asset.")
    elif wanted.get("status", "available") == "available":
        if given.get("custodian_id"):
            raise AssetPilotError(
                "invalid_input", "custodian_id: An available asset has none. Set the status to in_use."
            )
        return given | {"custodian_id": None}
    return given


def _retire_asset(tx: Transaction, row: Row, today: date) -> Row | None:
    if checkout := checkouts.open_checkout(tx, row["id"]):
        raise _checked_out(row, checkout.person.name)
    history = [("checkouts", ("asset_id",)), ("maintenance_tasks", ("asset_id",)), ("dependencies", _EDGE_ENDS)]
    return {"status": "retired"} if any(editing.count_referring(tx, *each, row["id"]) for each in history) else None


def _retire_person(tx: Transaction, row: Row, today: date) -> Row | None:
    held = editing.count_referring(tx, "assets", ("custodian_id",), row["id"])
    owned = editing.count_referring(tx, "services", ("owner_id",), row["id"])
    if held or owned:
        duties = f"holds {count(held, 'asset')} and owns {count(owned, 'service')}"
        raise AssetPilotError("in_use", f"{row['name']} still {duties}. The tool offboard_person hands them over.")
    has_history = editing.count_referring(tx, "checkouts", ("person_id",), row["id"])
    return {"retired_on": row["retired_on"] or today} if has_history else None


def _empty_location(tx: Transaction, row: Row, today: date) -> None:
    if there := editing.count_referring(tx, "assets", ("location_id",), row["id"]):
        raise AssetPilotError("in_use", f"{row['name']} still has {count(there, 'asset')}. Move them first.")


def _unlinked_service(tx: Transaction, row: Row, today: date) -> None:
    # Dropping them silently would change what every impact analysis says.
    if edges := editing.count_referring(tx, "dependencies", _EDGE_ENDS, -row["id"]):
        message = f"{row['name']} is still in {count(edges, 'dependency', 'dependencies')}. Delete them first."
        raise AssetPilotError("in_use", message)


def _service_columns(tx: Transaction, given: Row, current: Row) -> Row:
    _require_person(tx, given.get("owner_id"), current.get("owner_id"))
    return _folding_log_groups(given, current)


def _folding_log_groups(given: Row, current: Row) -> Row:
    columns = dict(given)
    if (groups := columns.pop("log_groups", None)) is not None:
        columns["extra"] = with_groups((current | given).get("extra", {}), groups)
    return columns


def _dependency_columns(tx: Transaction, given: Row, current: Row) -> Row:
    columns: Row = {name: given[name] for name in ("kind", "min_up") if name in given}
    if "group" in given:
        columns = ({} if given["group"] else {"min_up": None}) | columns | {"group_name": given["group"]}
    for end in _EDGE_ENDS if not current else ():
        node = resolve_node(tx, given[end], given.get(f"{end}_type"))
        columns[f"{end}_{node['type']}_id"] = node["id"]
    return columns


def _require_person(tx: Transaction, person_id: int | None, current_id: int | None) -> None:
    if person_id and person_id != current_id:
        require(tx, PERSON, person_id)
        editing.require_active(tx, person_id)


def _checked_out(asset: Row, holder: str) -> AssetPilotError:
    return AssetPilotError("already_checked_out", f"{asset['tag']} is checked out to {holder}. Check it in first.")


ASSETS = Rules(
    "assets",
    "asset",
    lambda tx, id, today: assets.asset_detail(tx, id, today, DETAIL_LIMIT),
    _asset_columns,
    _retire_asset,
)
PEOPLE = Rules(
    "people",
    "person",
    lambda tx, id, today: directory.person_detail(tx, id, today, DETAIL_LIMIT),
    instead_of_deleting=_retire_person,
)
LOCATIONS = Rules(
    "locations",
    "location",
    lambda tx, id, today: Location(**editing.location(tx, id)),
    instead_of_deleting=_empty_location,
)
SERVICES = Rules(
    "services",
    "service",
    lambda tx, id, today: directory.service_detail(tx, id, DETAIL_LIMIT),
    _service_columns,
    _unlinked_service,
)
DEPENDENCIES = Rules(
    "dependencies",
    "dependency",
    lambda tx, id, today: editing.list_dependencies(tx, 1, id=id).items[0],
    _dependency_columns,
)
