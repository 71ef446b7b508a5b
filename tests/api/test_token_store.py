import hashlib
from datetime import date

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.access import tokens
from tests.support.sql import rows

TODAY = date(2026, 11, 5)
FIRST, SECOND = "a1" * 24, "b2" * 24


def test_the_deploy_adopts_each_admin_secret_once(empty):
    with empty.transaction() as tx:
        assert [tokens.adopt_admin_token(tx, FIRST) for _ in range(2)] == [True, False]
        caller = tokens.caller_of(tx, FIRST, "http", TODAY)
        assert (caller.id, caller.name, caller.role) == (f"token:{tx.value('SELECT id FROM tokens')}", "admin", "admin")
        assert tokens.adopt_admin_token(tx, SECOND)
        assert not tokens.adopt_admin_token(tx, FIRST)
        assert (
            tokens.caller_of(tx, FIRST, "http", TODAY),
            tokens.caller_of(tx, SECOND, "http", TODAY).name,
        ) == (None, "admin")
        tokens.revoke(tx, "admin")
        assert not tokens.adopt_admin_token(tx, SECOND)
        assert not tokens.any_in_use(tx)
        with pytest.raises(AssetPilotError, match="32 to 200"):
            tokens.adopt_admin_token(tx, "short")
    assert rows(empty, "SELECT secret_hash FROM tokens ORDER BY created_at") == [
        {"secret_hash": hashlib.sha256(secret.encode()).hexdigest()} for secret in (FIRST, SECOND)
    ]


def test_a_role_without_the_table_can_check_a_token(empty):
    with empty.transaction() as tx:
        tokens.adopt_admin_token(tx, FIRST)
        tx.execute("SET LOCAL ROLE pg_monitor")
        assert tokens.caller_of(tx, FIRST, "http", TODAY).name == "admin"
        with pytest.raises(AssetPilotError, match="permission denied"), tx.savepoint():
            tokens.list_tokens(tx)
