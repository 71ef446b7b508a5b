from pathlib import Path

import pytest

from tests.release.record import read_release

FILES = {path.name.partition("-")[0]: path for path in sorted(Path(__file__).parent.glob("*.json.gz"))}


@pytest.fixture(scope="module", params=FILES)
def release(request):
    """What `record.py` recorded of one release."""
    return read_release(FILES[request.param]) | {"version": request.param}
