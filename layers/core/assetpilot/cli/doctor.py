"""`assetpilot doctor`."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from assetpilot.cli.common import JsonFlag, one_line, out, print_json
from assetpilot.domain.diagnosis import Finding
from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import load_settings

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red", "unknown": "yellow"}


def doctor(
    context: Annotated[
        list[str] | None,
        typer.Option("--context", "-c", help="key=value, as for cdk deploy. Those in cdk.json count too."),
    ] = None,
    skip: Annotated[list[str] | None, typer.Option(help="A check to leave out, by its name.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check an AWS account before a deploy. With ASSETPILOT_URL, exercise that server, with a write and its undo."""
    settings = load_settings()
    if not settings.assetpilot_url:
        return _report(_account_checks(context or []), skip or [], as_json)
    if context:
        raise AssetPilotError("invalid_input", "--context is for checking an account. Unset ASSETPILOT_URL first.")
    from assetpilot.cli.checkup import Checkup
    from assetpilot.cli.remote import Remote

    with closing(Remote(settings.assetpilot_url, settings.assetpilot_token)) as connection:
        return _report(Checkup(connection).checks(), skip or [], as_json)


def _account_checks(given: list[str]) -> dict[str, Callable[[], Finding]]:
    if not find_spec("botocore"):
        message = "To check an account, install assetpilot[aws]. To check a running server, set ASSETPILOT_URL."
        raise AssetPilotError("not_supported", message)
    from assetpilot.aws.clients import client
    from assetpilot.infra.config import read_config
    from assetpilot.infra.preflight import Preflight

    if malformed := next((each for each in given if "=" not in each), None):
        raise AssetPilotError("invalid_input", f'Give --context as key=value, which "{malformed}" is not.')
    context = _saved_context(Path("cdk.json")) | dict(each.split("=", 1) for each in given)
    return Preflight(read_config(context), client, context.get("@aws-cdk/core:bootstrapQualifier")).checks()


def _saved_context(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()).get("context", {})) if path.exists() else {}
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise AssetPilotError("invalid_input", f"{path} cannot be read: {error}") from None


def _report(checks: dict[str, Callable[[], Finding]], skip: list[str], as_json: bool) -> None:
    first, *others = checks
    if set(skip) - set(others):
        raise AssetPilotError("invalid_input", f"--skip takes one of: {', '.join(others)}.")
    found: dict[str, Finding] = {}
    for name, check in checks.items():
        found[name] = finding = Finding("unknown", "It was skipped.") if name in skip else check()
        if not as_json:
            out.print(f"{finding.status:9}", style=_STYLES[finding.status], end="")
            out.print(f"{name:13}{one_line(finding.detail)}")
        if found[first].status != "ok":
            break
    counts = Counter(finding.status for finding in found.values())
    if as_json:
        print_json([{"check": name, **finding._asdict()} for name, finding in found.items()])
    else:
        unchecked = counts["unknown"] + len(checks) - len(found)
        made = f"Passed: {counts['ok']}. Warnings: {counts['warning']}. Failed: {counts['failed']}."
        out.print(f"\n{made} Not checked: {unchecked}.")
    raise typer.Exit(1 if counts["failed"] else 0)
