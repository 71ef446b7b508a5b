"""Follows a run to its end, asking the user wherever it needs approval."""

from assetpilot.cli.approvals import put_to_user
from assetpilot.cli.backend import Backend, Json
from assetpilot.cli.common import err
from assetpilot.cli.transcript import Transcript
from assetpilot.domain.errors import AssetPilotError


def follow(backend: Backend, run: Json, transcript: Transcript | None) -> None:
    """Returns early if the run waits for an approval that cannot be given here."""
    last_seen = 0
    while True:
        last = None
        for last in backend.events(run["id"], last_seen):
            if transcript:
                transcript.show(last)
        if last is None or last.name != "approval_required":
            return
        last_seen = last.id
        try:
            answered = put_to_user(backend, last.data)
        except AssetPilotError as error:
            err.print(error.message, style="yellow")
            answered = error.code in ("not_awaiting_approval", "approval_expired")
        if not answered:
            err.print(f"The run waits for `assetpilot approvals approve {last.data['id']}`, or `deny`.", style="yellow")
            return
