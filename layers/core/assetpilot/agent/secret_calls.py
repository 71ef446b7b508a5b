"""Keeps a secret that a model puts into a call out of its run's stored steps. Such a call is refused."""

import json
from dataclasses import replace
from typing import Any

from assetpilot.domain.erasing import Closeness, Eraser, Phrase, strings_in
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.runs import Run, without_thinking
from assetpilot.domain.secrecy import HOW_TO_CLEAR, Secrecy
from assetpilot.domain.secrets import REDACTED
from assetpilot.llm.deferred import unwrapped
from assetpilot.llm.protocol import Call, Turn
from assetpilot.store.runs import run_rows
from assetpilot.store.secrecy import secrecy_of
from assetpilot.store.transaction import Transaction


def secret_call_refusal() -> AssetPilotError:
    return AssetPilotError(
        "invalid_input",
        f"This call was not run, since it held a secret such as a password or a key, which is now shown as {REDACTED}. "
        f"AssetPilot stores none, since every viewer could read it. Do not put it in another field. {HOW_TO_CLEAR}",
    )


def without_secret_calls(tx: Transaction, run: Run, turn: Turn) -> tuple[Turn, set[str]]:
    """The turn as it may be stored, and the ids of the calls that had a secret. It also goes from the run's prompt."""
    secrecy = secrecy_of(tx) if turn.calls else Secrecy()
    safe = {call.id: _safe_input(call, secrecy) for call in turn.calls if call.arguments}
    had_secret = [call for call in turn.calls if call.arguments and safe[call.id] != call.arguments]
    if not had_secret:
        return turn, set()
    gone = {text for call in had_secret for text in {*strings_in(call.arguments)} - {*strings_in(safe[call.id])}}
    eraser = Eraser(Phrase(text, Closeness.TEXT, REDACTED) for text in gone)
    run_rows.reword(tx, run.id, eraser.text(run.prompt, Closeness.TEXT), eraser.copy(run.opening, Closeness.TEXT))
    content = [
        block | {"input": safe[block["id"]]} if block.get("id") in safe else eraser.copy(block, Closeness.TEXT)
        for block in without_thinking(turn.content)
    ]
    calls = [
        call._replace(arguments=safe[call.id], raw=json.dumps(safe[call.id])) if call in had_secret else call
        for call in turn.calls
    ]
    return replace(turn, content=content, calls=calls), {call.id for call in had_secret}


def _safe_input(call: Call, secrecy: Secrecy) -> Any:
    """Keys count as custom fields only in a call that names a kind. Another tool may well take a `page_token`."""
    kind = (unwrapped(call).arguments or {}).get("kind")
    return secrecy.offered(BY_NAME.get(kind) if isinstance(kind, str) else None, call.arguments)
