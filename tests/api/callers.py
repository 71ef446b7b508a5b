"""What callers bring: tokens and files."""

from assetpilot.domain.caller import local_caller
from assetpilot.store.access import tokens


def make_token(db, name, role, person=None):
    with db.transaction() as tx:
        return tokens.create(tx, tokens.TokenRequest(name=name, role=role, person=person), local_caller("cli")).secret


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def upload(client, file, headers=None, **options):
    headers = {"Content-Type": "application/octet-stream"} | (headers or {})
    return client.post("/api/imports", content=file, params=options, headers=headers)
