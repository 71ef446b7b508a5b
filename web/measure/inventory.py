"""Writes an inventory into a folder, as files to import in the order of their names. Takes the folder, and a size."""

import sys
from pathlib import Path

from benchmarks.importing import ASSETS, STATUSES, write_file

ASSETS_PER_SERVICE = 200
FAN_OUT = 10
CRITICALITIES = ("critical", "high", "medium", "low")


def write(folder: Path, assets: int = ASSETS) -> None:
    """The assets that are not retired form one tree under the first, and each service needs four of them."""
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder, assets).rename(folder / "1-assets.csv")
    services = [f"Service {n},{CRITICALITIES[n % 4]},p{n}@example.com" for n in range(assets // ASSETS_PER_SERVICE)]
    (folder / "2-services.csv").write_text("\n".join(["name,criticality,owner", *services]))
    tags = [f"AP-{n:07}" for n in range(assets) if STATUSES[n % len(STATUSES)] != "retired"]
    edges = [f"{tag},{tags[place // FAN_OUT]}" for place, tag in enumerate(tags[1:])]
    edges += [
        f"Service {n},{tags[(20000 + n * 179 + k * 7919) % len(tags)]}" for n in range(len(services)) for k in range(4)
    ]
    (folder / "3-dependencies.csv").write_text("\n".join(["source,target", *edges]))


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:]))
