"""A sync as a job: read all that the source has, and mirror it as one import."""

import logging
import os
import re
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.sources import LiveSource, secret_variable
from assetpilot.domain.wording import count
from assetpilot.importing.importer import import_parts
from assetpilot.importing.live.api import Api, Pause, failure
from assetpilot.importing.live.aws import read_aws
from assetpilot.importing.live.device_managers import GRAPH_URL, read_intune, read_jamf
from assetpilot.importing.live.netbox import read_netbox
from assetpilot.importing.live.schedule import announce_failure
from assetpilot.importing.live.snipe_it import read_snipe_it
from assetpilot.importing.live.vault import Vault
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.reading.listing import Listing
from assetpilot.jobs.attempt import Attempt
from assetpilot.store.database import Database
from assetpilot.store.inventory import loading
from assetpilot.store.jobs import queue, sources
from assetpilot.store.transaction import Row, Transaction

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _JobReceipt:
    """Ends the job in the import's own transaction, so that a killed worker's successor does not sync again."""

    attempt: Attempt
    clock: Clock

    def claim(self, tx: Transaction) -> None:
        """Starting the job has claimed it."""

    def record(self, tx: Transaction, result: Row) -> None:
        self.attempt.require_own(tx)
        queue.end(tx, self.attempt.job.id, "succeeded", _stored(result))
        if rejected := result["rejected"]:
            first = result["rejections"]["items"][0]["message"]
            left_out = failure(
                f"{count(rejected, 'record')} could not be imported, so nothing of that kind counts as gone: {first}"
            )
            announce_failure(self.clock, tx, self.attempt.job, left_out)


def sync(clock: Clock, vault: Vault, attempt: Attempt) -> Row:
    job = attempt.job
    with attempt.db.snapshot() as tx:
        source = next((each for each in sources.listed(tx) if each.id == job.payload["source_id"]), None)
    if source is None:
        raise AssetPilotError("cancelled", "Its source was removed.")

    def pause(seconds: float, doing: str) -> None:
        attempt.note(doing)
        attempt.stop.wait(seconds)

    try:
        listing = _read(attempt.db, source, vault, pause)
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        log.info("A source's answer could not be read", exc_info=True)
        raise failure(f"{source.name} did not answer as {source.type} does ({type(error).__name__}).") from None
    asked: dict[str, Any] = {
        name: job.payload[name] for name in ("dry_run", "force", "resolve", "confirm") if name in job.payload
    }
    options = ImportOptions(source=source.name, mirror=True, skip_invalid=True, **asked)
    is_scheduled = job.caller_id == "system"
    caller = Caller(
        job.caller_id, f"sync of {source.name}" if is_scheduled else job.caller_name, Role.OPERATOR, job.face
    )
    attempt.note("Merging")
    report = import_parts(
        attempt.db, listing.parts(by_row=True), options, caller, clock, receipt=_JobReceipt(attempt, clock)
    )
    return _stored(report.model_dump(mode="json"))


def _read(db: Database, source: LiveSource, vault: Vault, pause: Pause) -> Listing:
    if source.type == "aws":
        return read_aws(source.settings["regions"], source.url, pause)
    secret = (os.environ.get(secret_variable(source.name)) or vault.get(source.name) or "").strip()
    if not re.fullmatch(r"[!-~]+", secret):
        raise failure(f"{source.name} has no usable secret. Give it one, or set {secret_variable(source.name)}.")
    url = source.url or GRAPH_URL
    with closing(Api(url, pause)) as api:
        match source.type:
            case "netbox":
                return read_netbox(api, secret)
            case "snipe-it":
                with db.snapshot() as tx:
                    licences = loading.everything(tx, "licences")
                return read_snipe_it(api, secret, licences)
            case "intune":
                return read_intune(api, secret, url, source.settings)
        return read_jamf(api, secret, source.settings)


def _stored(report: Row) -> Row:
    """There is no file to mend, so the rejected rows are not kept."""
    return report | {"rejected_csv": None, "sheets": [_stored(each) for each in report["sheets"]]}
