"""Each kind's trigram index of its own texts and custom values, which `migrate` builds from its declaration.

A search names the same expression, so an index that is missing or outdated can only make it slow.
"""

from hashlib import sha256

from assetpilot.domain.aliases import ALIASES
from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.transaction import Transaction

# Every search reads all the entries that wait to be merged, and one write in many does the merging.
PENDING_KILOBYTES = 512


def searched_computed(kind: Kind) -> dict[str, Computed]:
    return {
        name: each
        for name, each in kind.computed.items()
        if each.is_searched and not each.is_internal and each.type in ("text", "version", "choice", "link", "node")
    }


def has_index(kind: Kind) -> bool:
    """No index could serve a kind with a computed text that does not say where its words come from."""
    computed = searched_computed(kind).items()
    is_traceable = all(name == ALIASES or each.choices or each.names_from for name, each in computed)
    return is_traceable and not (kind.is_view or kind.is_setting)


def indexed_names(kind: Kind) -> Computed | None:
    return next((each for each in kind.computed.values() if each.is_indexed), None)


def indexed_columns(kind: Kind) -> list[str]:
    """Those that the index of its names has are left out, since each word costs an import time."""
    names = indexed_names(kind)
    texts = [each.column for each in kind.public_fields if each.stored and each.type in ("text", "prose")]
    own = [column for column in texts if not (names and column in (names.quotes or ()))]
    return [*own, "extra"] if kind.has_extra else own


def indexed_text(kind: Kind) -> str:
    parts = [
        "custom_values(extra)" if column == "extra" else f"coalesce({column} || ' ', '')"
        for column in indexed_columns(kind)
    ]
    return f"folded({' || '.join(parts)})"


def has_text(kind: Kind) -> str:
    """SQL for the records that are in the index."""
    # The planner would drop an IS NOT NULL that always holds, and then not see that the index applies.
    values = ["nullif(extra, '{}')" if column == "extra" else column for column in indexed_columns(kind)]
    return f"num_nonnulls({', '.join(values)}) > 0"


def are_current(tx: Transaction) -> bool:
    return _built(tx) == _wanted(tx).keys()


def build(tx: Transaction) -> None:
    built, wanted = _built(tx), _wanted(tx)
    for name in sorted(wanted.keys() - built):
        # Without samples, the planner's statistics hold no copy of a secret or of a name that is later erased.
        tx.execute(f"CREATE INDEX {name} {wanted[name]}; ALTER INDEX {name} ALTER 1 SET STATISTICS 0")
    for name in sorted(built - wanted.keys()):  # Last, since this alone keeps readers waiting.
        tx.execute(f"DROP INDEX {name}")


def _built(tx: Transaction) -> set[str]:
    return set(
        tx.column(
            """SELECT CAST(relname AS text) FROM pg_class WHERE relkind = 'i'
               AND relnamespace = 'public'::regnamespace AND relname ~ '_words_[0-9a-f]{8}$'"""
        )
    )


def _wanted(tx: Transaction) -> dict[str, str]:
    """Each definition, under a name that changes with it. An older schema wants only those that it can have."""
    stored = set(
        tx.value(
            """SELECT json_agg(relname || '.' || attname) FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
               WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND attnum > 0
                   AND to_regproc('custom_values') IS NOT NULL"""
        )
        or ()
    )
    wanted = {}
    for kind in filter(has_index, BY_TABLE.values()):
        columns = {f"{kind.table}.{column}" for column in indexed_columns(kind)}
        if columns and columns <= stored:
            definition = (
                f"ON {kind.table} USING gin ({indexed_text(kind)} gin_trgm_ops) "
                f"WITH (gin_pending_list_limit = {PENDING_KILOBYTES}) WHERE {has_text(kind)}"
            )
            wanted[f"{kind.table}_words_{sha256(definition.encode()).hexdigest()[:8]}"] = definition
    return wanted
