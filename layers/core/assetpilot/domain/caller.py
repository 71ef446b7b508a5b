"""Who is asking, and through which face."""

from dataclasses import dataclass, field
from enum import StrEnum

from assetpilot.domain.errors import AssetPilotError

VISITOR_ID = "visitor"
EVERYONE = "*"
"""In a setting that gives out roles. It can only make people employees."""


class Role(StrEnum):
    EMPLOYEE = "employee"
    """Sees only their own records."""
    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"


class TokenRole(StrEnum):
    EMPLOYEE = "employee"
    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"
    ALERTS = "alerts"
    """May post alerts, and do nothing else."""


@dataclass(frozen=True)
class Caller:
    id: str
    """Owns runs, conversations and idempotency keys."""
    name: str
    """What the audit trail shows."""
    role: Role
    face: str
    address: str | None = field(default=None, compare=False)
    """Where they reached this installation, if they called a tool over HTTP."""
    person_id: int | None = None
    """Who they are in the inventory, if they are tied to a person. An employee always is."""
    is_read_only: bool = False
    """Their connection allows no write, not even to their own requests."""

    @property
    def is_employee(self) -> bool:
        return self.role is Role.EMPLOYEE

    @property
    def anonymous(self) -> bool:
        """No token vouches for this caller."""
        return self.id in ("local", VISITOR_ID)

    @property
    def visitor(self) -> bool:
        """Anyone on the internet, in a public demo. They share one id, and may spend nothing of the deployment's."""
        return self.id == VISITOR_ID

    @property
    def has_memory(self) -> bool:
        """Visitors, schedules and everyone in the console share ids. An MCP client shows us no message to quote."""
        return not (self.visitor or self.is_employee) and self.face not in ("mcp", "console", "schedule")

    @property
    def may_write(self) -> bool:
        return self.role in (Role.OPERATOR, Role.ADMIN)

    @property
    def may_serve_themselves(self) -> bool:
        """Whether they may make requests, answer those of their reports, and confirm what they hold."""
        return self.may_write or (self.person_id is not None and not self.is_read_only)

    @property
    def confined_to(self) -> str | None:
        """Whose runs and jobs this caller may see. None is everyone's."""
        return None if self.role is Role.ADMIN else self.id

    def may_see(self, owner_id: str) -> bool:
        return self.confined_to in (None, owner_id)

    def require_admin(self, action: str) -> None:
        if self.role is not Role.ADMIN:
            raise AssetPilotError("forbidden", f"Only an admin can {action}.")

    def require_operator(self, action: str) -> None:
        if not self.may_write:
            raise AssetPilotError("forbidden", f"Only an operator can {action}.")

    def require_person(self, action: str) -> int:
        if self.person_id is None:
            message = f"You are not tied to a person of the inventory, so you cannot {action}."
            raise AssetPilotError("forbidden", message)
        return self.person_id


def anyone(caller: Caller) -> None:
    """The check of a route that every caller may use."""


def local_caller(face: str, name: str = "local") -> Caller:
    """Whoever sits at this machine: one owner across faces, with every right."""
    return Caller(id="local", name=name, role=Role.ADMIN, face=face)
