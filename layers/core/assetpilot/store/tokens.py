"""Bearer tokens. Only a secret's hash reaches the database."""

import hashlib
import re
import secrets
from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic_core import PydanticCustomError

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import Bounded
from assetpilot.store.transaction import Transaction

PREFIX = "apt_"
ADMIN_NAME = "admin"
SECRET_SHAPE = re.compile(r"[A-Za-z0-9_-]{32,200}")

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}")
_SHOWN = "id, name, role, created_by, created_at, revoked_at"


def _usable_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise PydanticCustomError("name", "Use up to 64 letters, digits and . _ @ -, starting with a letter or digit")
    if name.startswith(PREFIX):
        raise PydanticCustomError("name", f"A name cannot start with {PREFIX}, as secrets do")
    return name


class TokenRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, AfterValidator(_usable_name)] = Field(description="What the audit trail shows.")
    role: Role = Role.VIEWER


class Token(BaseModel):
    id: UUID
    name: str
    role: Role
    created_by: str
    created_at: datetime
    revoked_at: datetime | None


class NewToken(Token):
    secret: str = Field(repr=False, description="Shown only this once.")


def create(tx: Transaction, request: TokenRequest, creator: Caller) -> NewToken:
    secret = PREFIX + secrets.token_hex(24)
    if (token := _insert(tx, request, secret, creator.name)) is None:
        message = f'There is already a token named "{request.name}". Revoke it first, or choose another name.'
        raise AssetPilotError("conflict", message)
    return NewToken(**dict(token), secret=secret)


def adopt_admin_token(tx: Transaction, secret: str) -> bool:
    """Make a secret from elsewhere the token "admin". A known one changes nothing, so a revocation survives deploys."""
    if not SECRET_SHAPE.fullmatch(secret):
        raise AssetPilotError("invalid_input", "The admin token must be 32 to 200 letters and digits.")
    tx.execute("LOCK TABLE tokens IN SHARE ROW EXCLUSIVE MODE")
    if tx.value("SELECT true FROM tokens WHERE secret_hash = :hash", hash=_hash(secret)):
        return False
    _revoke(tx, ADMIN_NAME)
    _insert(tx, TokenRequest(name=ADMIN_NAME, role=Role.ADMIN), secret, "deploy")
    return True


def revoke(tx: Transaction, name: str) -> Token:
    if not (_NAME.fullmatch(name) and (token := _revoke(tx, name))):
        # Not quoted, since it may be a secret that was given in place of its name.
        raise AssetPilotError("not_found", "No token in use has this name.")
    return token


def list_tokens(tx: Transaction, limit: int | None = None, offset: int = 0) -> Bounded[Token]:
    """Those in use come first."""
    rows = tx.rows(
        f"SELECT {_SHOWN} FROM tokens ORDER BY revoked_at DESC NULLS FIRST, name LIMIT :limit OFFSET :offset",
        limit=limit,
        offset=offset,
    )
    return Bounded[Token](total=tx.value("SELECT count(*) FROM tokens"), items=[Token(**row) for row in rows])


def any_in_use(tx: Transaction) -> bool:
    return bool(tx.value("SELECT EXISTS (SELECT FROM tokens WHERE revoked_at IS NULL)"))


def caller_of(tx: Transaction, secret: str, face: str) -> Caller | None:
    row = tx.row("SELECT id, name, role FROM find_token(:hash)", hash=_hash(secret))
    return Caller(f"token:{row['id']}", row["name"], Role(row["role"]), face) if row else None


def _insert(tx: Transaction, request: TokenRequest, secret: str, creator: str) -> Token | None:
    row = tx.row(
        f"""INSERT INTO tokens (name, role, secret_hash, created_by) VALUES (:name, :role, :hash, :creator)
            ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING RETURNING {_SHOWN}""",
        name=request.name,
        role=request.role.value,
        hash=_hash(secret),
        creator=creator,
    )
    return Token(**row) if row else None


def _revoke(tx: Transaction, name: str) -> Token | None:
    row = tx.row(
        f"""UPDATE tokens SET revoked_at = clock_timestamp()
            WHERE name = :name AND revoked_at IS NULL RETURNING {_SHOWN}""",
        name=name,
    )
    return Token(**row) if row else None


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
