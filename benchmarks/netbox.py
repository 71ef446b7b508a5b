"""The same devices in a real NetBox and here, each asked through its own HTTP API."""

import csv
import inspect
import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

from assetpilot.domain.caller import local_caller
from assetpilot.local.scratch import scratch_server
from assetpilot.store.access import tokens
from assetpilot.store.access.tokens import TokenRequest
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database
from benchmarks.measuring import Result, duration, medians, seconds
from testkit.netbox import real_netbox
from testkit.serving import server_process

# NetBox's API would take twenty minutes over them all, so the others are put straight into its tables.
DEVICES, IMPORTED, SITES, PAGE = 20_000, 1_000, 40, 50
BATCH = 100


def device(n: int, sites: int) -> dict[str, Any]:
    names = {"name": f"device-{n:05}", "asset_tag": f"T-{n:05}", "serial": f"SN{n * 7919:09}"}
    return names | {"site": n % sites + 1, "cost_centre": f"CC-{n % 37}"}


FILLING = f"""
from typing import Any
from core.models import ObjectType
from dcim.models import Device, DeviceRole, DeviceType, Manufacturer, Site
from django.db import connection
from extras.models import CustomField
{inspect.getsource(device)}
field = CustomField.objects.create(name="cost_centre", type="text", filter_logic="exact")
field.object_types.set([ObjectType.objects.get_for_model(Device)])
Site.objects.bulk_create(Site(id=n, name=f"Site {{n}}", slug=f"site-{{n}}") for n in range(1, {SITES} + 1))
DeviceRole.objects.create(id=1, name="Server", slug="server")
DeviceType.objects.create(id=1, model="X1", slug="x1", manufacturer=Manufacturer.objects.create(name="Acme", slug="a"))
devices = []
for n in range({DEVICES - IMPORTED}):
    each = device(n, {SITES})
    place, custom = each.pop("site"), dict(cost_centre=each.pop("cost_centre"))
    devices.append(Device(site_id=place, role_id=1, device_type_id=1, custom_field_data=custom, **each))
Device.objects.bulk_create(devices, batch_size=1000)
connection.cursor().execute("VACUUM ANALYZE")
"""

Answer = tuple[int, int]
"""How many devices match, and how many were sent."""


def run() -> Iterator[Result]:
    with real_netbox(filling=FILLING) as (netbox, _), _empty_server() as (ours, db):
        _import_here(ours, range(DEVICES - IMPORTED))
        with db.autocommit() as tx:
            tx.execute("VACUUM ANALYZE")
        last = range(DEVICES - IMPORTED, DEVICES)
        times = seconds(lambda: _import_here(ours, last)), seconds(lambda: _import_there(netbox, last))
        yield _speed_up(f"Import {IMPORTED:,} more devices", *times, at_least=1)

        def here(**query: Any) -> Answer:
            page = _get(ours, "assets", per_page=PAGE, **query)
            return page["meta"]["total"], len(page["data"])

        def there(**query: Any) -> Answer:
            page = _get(netbox, "dcim/devices/", limit=PAGE, exclude="config_context", **query)
            return page["count"], len(page["results"])

        assert here() == there() == (DEVICES, PAGE), (here(), there())
        places = {each["name"]: each["id"] for each in _get(ours, "locations", per_page=SITES)["data"]}
        questions: dict[str, tuple[Callable[[int], object], Callable[[int], object]]] = {
            "One device": (
                lambda n: _get(ours, f"assets/{n}")["data"]["name"],
                lambda n: _get(netbox, f"dcim/devices/{n}/", exclude="config_context")["name"],
            ),
            "A search for part of a name": (
                lambda n: here(q=f"vice-{n * 31:04}"),
                lambda n: there(q=f"vice-{n * 31:04}"),
            ),
            "A site's devices": (lambda n: here(location_id=places[f"Site {n}"]), lambda n: there(site_id=n)),
            "A filter on a custom field": (
                lambda n: here(where=json.dumps([{"field": "cost_centre", "value": f"CC-{n}"}])),
                lambda n: there(cf_cost_centre=f"CC-{n}"),
            ),
        }
        for name, sides in questions.items():
            assert sides[0](SITES - 5) == sides[1](SITES - 5) != (0, 0), (name, [ask(SITES - 5) for ask in sides])
            yield _speed_up(name, *medians(21, *(partial(_time_next, ask, count(1)) for ask in sides)), at_least=10)


@contextmanager
def _empty_server() -> Iterator[tuple[httpx2.Client, Database]]:
    """Like the NetBox, it asks for a token, and its PostgreSQL does not wait for the disk."""
    with scratch_server(durable=False) as server, scratch_database(server) as url, Database.at(url) as db:
        migrate(db)
        with db.transaction() as tx:
            token = tokens.create(tx, TokenRequest(name="bench", role="operator"), local_caller("cli"))
        with (
            TemporaryDirectory() as folder,
            server_process(Path(folder, "log"), DATABASE_URL=url, ASSETPILOT_REQUIRE_TOKEN="1") as (_, client),
        ):
            client.headers["Authorization"] = f"Bearer {token.secret}"
            yield client, db


def _time_next(ask: Callable[[int], object], numbers: Iterator[int]) -> float:
    return seconds(partial(ask, next(numbers)))


def _speed_up(name: str, *times: float, at_least: float) -> Result:
    ours, theirs = times
    return Result(name, f"{duration(ours)} against {duration(theirs)}", theirs / ours, at_least, at_least=True)


def _get(client: httpx2.Client, path: str, **query: Any) -> Any:
    return client.get(f"/api/{path}", params=query).raise_for_status().json()


def _import_here(client: httpx2.Client, numbers: range) -> None:
    file = io.StringIO()
    rows = csv.writer(file)
    rows.writerow(["name", "tag", "serial", "location", "cost_centre", "category", "manufacturer", "model", "status"])
    for each in (device(n, SITES) for n in numbers):
        rows.writerow([*(each | {"site": f"Site {each['site']}"}).values(), "Server", "Acme", "X1", "in_use"])
    headers = {"Content-Type": "application/octet-stream"}
    client.post("/api/imports", content=file.getvalue(), headers=headers).raise_for_status()


def _import_there(client: httpx2.Client, numbers: range) -> None:
    for first in numbers[::BATCH]:
        devices = [device(n, SITES) | {"role": 1, "device_type": 1} for n in range(first, first + BATCH)]
        for each in devices:
            each["custom_fields"] = {"cost_centre": each.pop("cost_centre")}
        client.post("/api/dcim/devices/", json=devices).raise_for_status()
