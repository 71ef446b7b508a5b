"""RVTools' lists of vSphere hosts and virtual machines, and which machine runs on which host."""

import re
from collections.abc import Iterator, Sequence

from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.reading.cells import value_of
from assetpilot.importing.reading.listing import Listing, Node
from assetpilot.importing.reading.table import Table

_KEPT = {
    "host": ("Cluster", "ESX Version", "CPU Model", "# Cores", "# Memory"),
    "vm": ("Cluster", "CPUs", "Memory", "DNS Name", "Primary IP Address", "Resource pool", "Folder"),
}
_SYSTEMS = ("OS according to the VMware Tools", "OS according to the configuration file")
_HYPERVISOR = re.compile(r"(?P<name>VMware ESXi?) (?P<version>[0-9.]+)")


def lists(header: Sequence[str]) -> str | None:
    """`host` or `vm`, if the header is that of RVTools' list of those."""
    keys = set(map(spelling_key, header))
    if {"vm", "powerstate"} <= keys or {"vm", "host", "cluster"} <= keys:
        return "vm"
    return "host" if {"host", "datacenter", "cluster"} <= keys and not {"tag", "assettag"} & keys else None


def is_wanted(sheet: str, header: Sequence[str]) -> bool:
    """The other sheets list the same machines once for each disk or network."""
    return sheet.lower().removeprefix("tab") in ("vinfo", "vhost") and lists(header) is not None


def read_rvtools(tables: Sequence[Table]) -> Listing:
    types = {lists(table.header) for table in tables}
    listing = Listing("rvtools", ["dependencies"] if "vm" in types else [])
    for row in _rows(tables, "host"):
        is_down = (row.get("inmaintenancemode") or "").lower() == "true"
        hypervisor = _HYPERVISOR.match(row.get("esxversion") or "")
        listing.asset(
            f"host:{row['host']}".lower(),
            _extra(row, "host"),
            name=row["host"],
            category="Server",
            status="maintenance" if is_down else "in_use",
            serial=row.get("serialnumber") or row.get("servicetag"),
            manufacturer=row.get("vendor"),
            model=row.get("model"),
            os=hypervisor and hypervisor["name"],
            os_version=hypervisor and hypervisor["version"],
            location=row.get("datacenter"),
        )
    for row in _rows(tables, "vm"):
        if (row.get("template") or "").lower() == "true":
            listing.notes.append("Templates are left out.")
            continue
        state = row.get("powerstate")
        # A clone may have its original's UUID, so the id within the vCenter comes first.
        key = f"{row.get('visdkserver') or ''} {row['vmid']}" if row.get("vmid") else row.get("vmuuid") or row["vm"]
        machine = listing.asset(
            f"vm:{key}".lower(),
            _extra(row, "vm") | {"Power state": state},
            name=row["vm"],
            category="Virtual Machine",
            status="in_use" if (state or "poweredOn").lower() == "poweredon" else "maintenance",
            location=row.get("datacenter"),
            notes=row.get("annotation"),
            os=next(filter(None, map(row.get, map(spelling_key, _SYSTEMS))), None),
        )
        if name := row.get("host"):
            if not listing.has(host := Node("asset", f"host:{name}".lower())):
                listing.asset(host.key, name=name, category="Server", status="in_use", location=row.get("datacenter"))
            listing.needs(machine, host, "runs_on")
    return listing


def _rows(tables: Sequence[Table], type: str) -> Iterator[dict[str, str | None]]:
    for table in (each for each in tables if lists(each.header) == type):
        keys = list(map(spelling_key, table.header))
        rows = (dict(zip(keys, map(value_of, cells), strict=True)) for cells in table.rows)
        yield from (row for row in rows if row[type])


def _extra(row: dict[str, str | None], type: str) -> dict[str, str | None]:
    return {title.removeprefix("# "): row.get(spelling_key(title)) for title in _KEPT[type]}
