"""The heartbeat, the retry loop and the reader of Retry-After, which runs, jobs and clients share."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from uuid import uuid4

import pytest

from assetpilot.domain.retry_after import seconds_asked
from assetpilot.jobs.heartbeat import Heartbeat
from assetpilot.jobs.retrying import retry
from assetpilot.store.runs import leases
from testkit.serving import eventually
from tests.support.sql import value


def test_the_heartbeat_renews_the_newest_lease_until_it_is_given_back(empty):
    heartbeat, work_id = Heartbeat(empty, 0.3), uuid4()

    def acquired():
        with empty.transaction() as tx:
            return leases.acquire(tx, work_id, 0)

    def expiry():
        return value(empty, "SELECT expires_at FROM run_leases")

    stale, fence = acquired(), acquired()
    with heartbeat.keeping(work_id, fence):
        with heartbeat.keeping(work_id, stale):
            pass
        before = expiry()
        eventually(lambda: expiry() > before)
    fence = acquired()
    assert fence == 3
    with heartbeat.keeping(work_id, fence):
        before = expiry()
        eventually(lambda: expiry() > before)


@pytest.mark.parametrize(
    ("errors", "within_seconds", "pauses"),
    [
        ([OSError(1), OSError(2), OSError(3)], 100, [(10, 1), (20, 2)]),
        ([OSError(1), OSError(2)], 15, [(10, 1)]),
        ([OSError(1), ValueError(2)], 100, [(10, 1)]),
        ([KeyboardInterrupt(1)], 100, []),
    ],
    ids=["too many failures", "too long a pause", "another error", "Ctrl-C"],
)
def test_retrying_ends_with_the_last_failure(errors, within_seconds, pauses):
    coming, slept = iter(errors), []

    def attempt():
        raise next(coming)

    with pytest.raises(type(errors[-1])) as caught:
        retry(
            attempt,
            on=OSError,
            when=lambda error, failures: failures < 3,
            pause=lambda error, failures: 10 * failures,
            sleep=lambda seconds, error: slept.append((seconds, error.args[0])),
            within_seconds=within_seconds,
        )
    assert (caught.value, slept) == (errors[-1], pauses)


def test_retry_after_holds_seconds_or_a_date():
    given = ["7", "1.5", "0", "Mon, 01 Jan 2001 00:00:00 GMT", "", "-1", "soon", "inf"]
    assert [seconds_asked({"Retry-After": each}) for each in given] == [7, 1.5, 0, 0, None, None, None, None]
    assert seconds_asked({}) is None
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert seconds_asked({"retry-after": tomorrow}) == pytest.approx(24 * 3600, rel=0.1)
