"""Confines a transaction to one employee's own records. PostgreSQL enforces it, whatever SQL is then sent."""

from collections.abc import Iterator
from contextlib import contextmanager

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, closed_to_employees
from assetpilot.store.access.own_views import ROLE, SCHEMA
from assetpilot.store.transaction import Transaction

_NOT_SET_UP = f"This database cannot serve employees, since it lacks the role {ROLE}. An admin has to create it."


@contextmanager
def confined(tx: Transaction, caller: Caller) -> Iterator[None]:
    """Within it, a table's name means the employee's view of it, and all else is refused. Others are not affected."""
    if not caller.is_employee:
        yield
        return
    person_id = caller.require_person("see anything")
    try:
        with _switched(tx, person_id):
            yield
    except AssetPilotError as error:
        if error.code == "database_refused":
            raise closed_to_employees() from None
        raise


@contextmanager
def unconfined(tx: Transaction) -> Iterator[None]:
    """For the write of a tool for employees. Find the records before it, and return nothing that is read within it."""
    if tx.confined_to is None:
        yield
        return
    with _switched(tx, None):
        yield


@contextmanager
def _switched(tx: Transaction, person_id: int | None) -> Iterator[None]:
    before = tx.confined_to
    try:
        with tx.savepoint():  # After an error, rolling back to it restores the settings.
            _switch(tx, person_id)
            yield
            _switch(tx, before)
    finally:
        tx.confined_to = before


def _switch(tx: Transaction, person_id: int | None) -> None:
    tx.confined_to = person_id
    if person_id is None:
        tx.execute("SET LOCAL role TO DEFAULT; SET LOCAL search_path TO DEFAULT; SET LOCAL assetpilot.person = ''")
        return
    is_set = tx.value(
        """SELECT set_config('assetpilot.person', :person, true) IS NOT NULL
               AND set_config('search_path', concat(nspname, ', ', current_schema()), true) IS NOT NULL
               AND set_config('role', rolname, true) IS NOT NULL
           FROM pg_namespace, pg_roles WHERE nspname = :schema AND rolname = :role""",
        person=str(person_id),
        schema=SCHEMA,
        role=ROLE,
    )
    if not is_set:
        raise AssetPilotError("not_supported", _NOT_SET_UP)
