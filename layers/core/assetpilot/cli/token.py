"""`assetpilot token`."""

from typing import Annotated

import typer

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, report
from assetpilot.domain.caller import TokenRole
from assetpilot.domain.errors import AssetPilotError

app = typer.Typer(help="Make, list and revoke bearer tokens.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Whose it is. The audit trail shows this.")],
    role: Annotated[TokenRole, typer.Option(help="What it may do.")] = TokenRole.VIEWER,
    as_json: JsonFlag = False,
    expires_in_days: Annotated[int | None, typer.Option(help="Without it, the token lasts until revoked.")] = None,
    person: Annotated[str | None, typer.Option(help="Tie it to this person, by email. An employee needs one.")] = None,
) -> None:
    """Make a token, and print its secret."""
    expiry = {} if expires_in_days is None else {"expires_in_days": expires_in_days}
    whose = {} if person is None else {"person": person}
    with open_backend() as backend:
        token = backend.create_token({"name": name, "role": role.value, **expiry, **whose})
    if not as_json:
        err.print(f'Created the {role} token "{name}". Its secret is shown only this once.')
    report(as_json, token, token["secret"])


@app.command("list")
def list_tokens(as_json: JsonFlag = False) -> None:
    """List the tokens, revoked ones last."""
    with open_backend() as backend:
        tokens = backend.list_tokens()
    width = max((len(token["name"]) for token in tokens), default=0)
    report(as_json, tokens, "\n".join(_line(token, width) for token in tokens) or "There are no tokens.")


@app.command()
def revoke(name: Annotated[str, typer.Argument(help="As `token list` shows it.")], as_json: JsonFlag = False) -> None:
    """Revoke a token. Its next request is refused, and its runs are cancelled."""
    from assetpilot.store.access.tokens import PREFIX

    if name.startswith(PREFIX):  # In a URL it would reach the server's access log.
        raise AssetPilotError("invalid_input", "Give the token's name, not its secret.")
    with open_backend() as backend:
        token = backend.revoke_token(name)
    report(as_json, token, f'Revoked "{name}".')


def _line(token: Json, width: int) -> str:
    created = f"created {token['created_at'][:10]} by {one_line(token['created_by'])}"
    end = ""
    if token["revoked_at"]:
        end = f", revoked {token['revoked_at'][:10]}"
    elif token.get("expires_at"):
        end = f", {'expired' if token['expired'] else 'expires'} {token['expires_at'][:10]}"
    whose = f"for {one_line(token['person'])}, " if token.get("person") else ""
    return f"{token['name']:{width}}  {token['role']:8}  {whose}{created}{end}"
