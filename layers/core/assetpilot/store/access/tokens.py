"""Bearer tokens. Only a secret's hash reaches the database."""

import hashlib
import re
import secrets
from datetime import date, datetime
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic_core import PydanticCustomError

from assetpilot.domain.caller import Caller, Role, TokenRole
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.records import Bounded
from assetpilot.store.access import people
from assetpilot.store.inventory.references import PERSON, resolve
from assetpilot.store.transaction import Transaction

PREFIX = "apt_"
ADMIN_NAME = "admin"
SECRET_SHAPE = re.compile(r"[A-Za-z0-9_-]{32,200}")

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}")
_SHOWN = """id, name, role, created_by, created_at, expires_at, revoked_at, (expires_at <= now()) IS TRUE AS expired,
    (SELECT p.name FROM people p WHERE p.id = tokens.person_id) AS person"""


def _usable_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise PydanticCustomError("name", "Use up to 64 letters, digits and . _ @ -, starting with a letter or digit")
    if name.startswith(PREFIX):
        raise PydanticCustomError("name", f"A name cannot start with {PREFIX}, as secrets do")
    return name


class TokenRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, AfterValidator(_usable_name)] = Field(description="What the audit trail shows.")
    role: TokenRole = Field(TokenRole.VIEWER, description="`alerts` may post alerts, and do nothing else.")
    expires_in_days: int | None = Field(None, ge=1, le=3650, description="Without it, the token lasts until revoked.")
    person: Text | None = Field(None, description="Whose it is, by email or name. An `employee` token needs one.")


class Token(BaseModel):
    id: UUID
    name: str
    role: TokenRole
    created_by: str
    created_at: datetime
    revoked_at: datetime | None
    expires_at: datetime | None = None
    expired: bool = False
    person: str | None = Field(None, description="The name of the person whom it is tied to.")


class NewToken(Token):
    secret: str = Field(repr=False, description="Shown only this once.")


def create(tx: Transaction, request: TokenRequest, creator: Caller) -> NewToken:
    secret, person_id = PREFIX + secrets.token_hex(24), _person_for(tx, request)
    tx.execute(
        "UPDATE tokens SET revoked_at = expires_at WHERE name = :name AND revoked_at IS NULL AND expires_at <= now()",
        name=request.name,
    )
    if (token := _insert(tx, request, secret, creator.name, person_id)) is None:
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
    _insert(tx, TokenRequest(name=ADMIN_NAME, role=TokenRole.ADMIN), secret, "deploy")
    return True


def revoke(tx: Transaction, name: str) -> Token:
    if not (_NAME.fullmatch(name) and (token := _revoke(tx, name))):
        # The name is not quoted, since it may be a secret that was given in place of its name.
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
    return bool(tx.value("SELECT count(*) FROM tokens WHERE revoked_at IS NULL AND (expires_at <= now()) IS NOT TRUE"))


def caller_id(token_id: UUID) -> str:
    return f"token:{token_id}"


def caller_of(tx: Transaction, secret: str, face: str, today: date, posts_alerts: bool = False) -> Caller | None:
    row = tx.row("SELECT * FROM find_token(:hash)", hash=_hash(secret))
    if row is None:
        return None
    if row["role"] == TokenRole.ALERTS and not posts_alerts:
        raise AssetPilotError("forbidden", "This token can only post alerts.")
    role = Role.OPERATOR if row["role"] == TokenRole.ALERTS else Role(row["role"])
    caller = Caller(caller_id(row["id"]), row["name"], role, face)
    return people.tied_by_id(tx, caller, row["person_id"], today) if row["person_id"] else caller


def _person_for(tx: Transaction, request: TokenRequest) -> int | None:
    if request.person is None:
        if request.role is TokenRole.EMPLOYEE:
            raise invalid_fields([("person", "Say whose it is, since an employee sees only their own records")])
        return None
    person_id: int = resolve(tx, PERSON, request.person)["id"]
    return person_id


def _insert(
    tx: Transaction, request: TokenRequest, secret: str, creator: str, person_id: int | None = None
) -> Token | None:
    row = tx.row(
        f"""INSERT INTO tokens (name, role, secret_hash, created_by, person_id, expires_at)
            VALUES (:name, :role, :hash, :creator, :person,
                    now() + make_interval(hours => 24 * CAST(:days AS integer)))
            ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING RETURNING {_SHOWN}""",
        name=request.name,
        role=request.role.value,
        hash=_hash(secret),
        creator=creator,
        person=person_id,
        days=request.expires_in_days,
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
