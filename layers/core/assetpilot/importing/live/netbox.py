"""NetBox: its sites and racks as locations, its devices and VMs as assets, and what runs on or is powered by what."""

from collections import defaultdict
from typing import Any

from assetpilot.importing.live.api import Api
from assetpilot.importing.reading.listing import Listing, Node, dig, items, members

PAGE = 1000
_STATUSES = {"active": "in_use", "inventory": "available", "decommissioning": "retired"}
_SHARED = "id,name,status,role,site,cluster,platform,tenant,primary_ip,serial,comments,tags,custom_fields"


def read_netbox(api: Api, token: str) -> Listing:
    api.use_token(f"Bearer {token}" if token.startswith("nbt_") else f"Token {token}")
    return _NetBox(api).listing


class _NetBox:
    def __init__(self, api: Api) -> None:
        self._api, self.listing = api, Listing("netbox", ("assets", "dependencies"))
        self._places: dict[tuple[str, int], str] = {}
        self._read_places()
        self._clusters: dict[int, list[Node]] = defaultdict(list)
        devices = self._all("dcim/devices", f"{_SHARED},asset_tag,device_type,location,rack,position,parent_device")
        self._devices = {each["id"]: each for each in devices}
        for device in devices:
            self._add_device(device)
        for machine in self._all("virtualization/virtual-machines", f"{_SHARED},device,vcpus,memory"):
            self._add_machine(machine)
        self._read_power()

    def _all(self, path: str, fields: str) -> list[Any]:
        # Before 4.0 `fields` is ignored, and `exclude` spares the slowest one.
        return self._api.by_offset(
            f"api/{path}/", "results", "count", PAGE, ordering="id", fields=fields, exclude="config_context"
        )

    def _read_places(self) -> None:
        """Names are unique here, and in NetBox only within a site or a location. So each has its parent's in front."""
        for site in self._all("dcim/sites", "id,name"):
            self._add_place("site", site, None)
        locations = {each["id"]: each for each in self._all("dcim/locations", "id,name,site,parent")}

        def add_location(location: Any) -> str | None:
            parent = locations.get(dig(location, "parent", "id"))
            return self._add_place("location", location, add_location(parent) if parent else self._place_of(location))

        for location in locations.values():
            add_location(location)
        for rack in self._all("dcim/racks", "id,name,site,location"):
            self._add_place("rack", rack, self._place_of(rack))

    def _add_place(self, type: str, record: Any, parent: str | None) -> str | None:
        name = self._places[type, record["id"]] = f"{parent} / {record['name']}" if parent else record["name"]
        return self.listing.location(name, parent)

    def _place_of(self, record: Any) -> str | None:
        keys = ((type, dig(record, type, "id")) for type in ("rack", "location", "site"))
        return next((self._places[key] for key in keys if key in self._places), None)

    def _add(self, key: object, record: Any, extra: dict[str, Any], **fields: Any) -> Node:
        status = dig(record, "status", "value")
        shared = {"Status in netbox": record.get("status"), "Primary IP": dig(record, "primary_ip", "address")}
        shared |= {name.capitalize(): record.get(name) for name in ("cluster", "platform", "tenant", "tags")}
        usual = {"name": record.get("name"), "serial": record.get("serial"), "notes": record.get("comments")}
        usual |= {
            "status": _STATUSES.get(status, "maintenance") if status else "in_use",
            "location": self._place_of(record),
        }
        return self.listing.asset(key, members(record.get("custom_fields")) | shared | extra, **usual | fields)

    def _add_device(self, device: Any) -> None:
        node = self._add(
            device["id"],
            device,
            {"Position": device.get("position")},
            tag=device.get("asset_tag"),
            category=device.get("role") or device.get("device_role"),
            manufacturer=dig(device, "device_type", "manufacturer"),
            model=dig(device, "device_type", "model"),
        )
        if cluster := dig(device, "cluster", "id"):
            self._clusters[cluster].append(node)
        self._needs_device(node, dig(device, "parent_device", "id"))

    def _add_machine(self, machine: Any) -> None:
        host = dig(machine, "device", "id")
        extra = {
            "Role": machine.get("role"),
            "vCPUs": machine.get("vcpus"),
            "Memory": machine.get("memory") and f"{machine['memory']} MB",
        }
        # A VM is placed in its host's rack, so that it is counted there.
        place = self._place_of(self._devices.get(host, machine))
        node = self._add(f"vm:{machine['id']}", machine, extra, category="Virtual Machine", location=place)
        if host:
            self._needs_device(node, host, "runs_on")
        elif hosts := self._clusters.get(dig(machine, "cluster", "id")):
            self.listing.needs_any(node, hosts, "cluster", "runs_on")
            self.listing.notes.append("A VM that names no host is taken to run on any device of its cluster.")
        else:
            self.listing.notes.append(
                "Some VMs name no host, and have no cluster with devices. What they run on is not known."
            )

    def _needs_device(self, node: Node, device_id: int | None, kind: str | None = None) -> None:
        if device_id in self._devices:
            self.listing.needs(node, Node("asset", str(device_id)), kind)
        elif device_id:
            self.listing.notes.append("Some records need a device that this token cannot read.")

    def _read_power(self) -> None:
        panels = {each["id"]: each for each in self._all("dcim/power-panels", "id,name,site,location")}
        for id, panel in panels.items():
            self._add(f"panel:{id}", panel, {}, category="Power Panel")
        for feed in self._all("dcim/power-feeds", "id,name,status,power_panel"):
            panel = panels.get(dig(feed, "power_panel", "id"), {})
            name = f"{dig(feed, 'power_panel', 'name')} / {feed['name']}"
            node = self._add(
                f"feed:{feed['id']}", feed, {}, name=name, category="Power Feed", location=self._place_of(panel)
            )
            if panel:
                self.listing.needs(node, Node("asset", f"panel:{panel['id']}"))
        inlets: dict[int, set[int]] = defaultdict(set)
        for outlet in self._all("dcim/power-outlets", "id,device,power_port"):
            inlets[outlet["device"]["id"]] |= {dig(outlet, "power_port", "id")} - {None}
        supplies: dict[int, list[Node]] = defaultdict(list)
        for port in self._all(
            "dcim/power-ports", "id,device,connected_endpoints,connected_endpoints_type,connected_endpoints_reachable"
        ):
            if not port.get("connected_endpoints_reachable"):
                continue
            for end in items(port.get("connected_endpoints")):
                is_feed = port["connected_endpoints_type"] == "dcim.powerfeed"
                supplies[port["device"]["id"]].append(
                    Node("asset", f"feed:{end['id']}" if is_feed else str(dig(end, "device", "id")))
                )
        for device_id, sources in supplies.items():
            node, known = Node("asset", str(device_id)), [each for each in sources if self.listing.has(each)]
            if not self.listing.has(node):
                continue
            # Where each inlet feeds its own outlets, losing either takes some of them down.
            if len(inlets[device_id]) > 1:
                for source in known:
                    self.listing.needs(node, source)
            else:
                self.listing.needs_any(node, known, "power")
