"""Redundancy groups: the dependencies of one source that share a group's name."""

import json
from collections.abc import Collection, Sequence

from assetpilot.domain.graph.propagation import Node
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

_PAIRS = "SELECT * FROM unnest(CAST(:sources AS integer[]), CAST(:targets AS integer[]))"
_IS_ALSO_REQUIRED = """EXISTS (SELECT FROM dependencies plain WHERE plain.group_name IS NULL
                               AND (plain.source, plain.target) = (d.source, d.target))"""


def members_of(tx: Transaction, groups: Sequence[tuple[Node, str]]) -> list[list[Row]]:
    """For each source and name, in any case, the dependencies that are in that group."""
    found = tx.value(
        """SELECT json_agg((SELECT coalesce(json_agg(d ORDER BY id), '[]') FROM dependencies d
                            WHERE source = CAST(wanted ->> 0 AS integer) AND group_name IS NOT NULL
                                AND lower(group_name) = lower(wanted ->> 1)) ORDER BY place)
           FROM json_array_elements(:groups) WITH ORDINALITY given (wanted, place)""",
        groups=json.dumps(groups),
    )
    return found or []


def required_between(tx: Transaction, pairs: Collection[tuple[Node, Node]]) -> dict[tuple[Node, Node], Row]:
    """The dependencies without a group, by their source and target."""
    rows = tx.rows(
        f"SELECT * FROM dependencies WHERE (source, target) IN ({_PAIRS}) AND group_name IS NULL FOR UPDATE",
        sources=integer_array([source for source, _ in pairs]),
        targets=integer_array([target for _, target in pairs]),
    )
    return {(row["source"], row["target"]): row for row in rows}


def unprotected(tx: Transaction, ids: Collection[int]) -> list[Row]:
    """Between the ends of these dependencies, the members of a group that their source also needs outright."""
    return tx.rows(
        f"""SELECT source, target, group_name FROM dependencies d
            WHERE (source, target) IN (SELECT source, target FROM dependencies WHERE id = ANY (:ids))
                AND group_name IS NOT NULL AND {_IS_ALSO_REQUIRED} ORDER BY id""",
        ids=integer_array(ids),
    )


def of_source(tx: Transaction, source: Node) -> list[Row]:
    """Each group's `name`, `min_up` and `members`, by name."""
    return tx.rows(
        f"""SELECT group_name AS name, coalesce(max(min_up), 1) AS min_up,
                   json_agg(json_build_object('dependency', id, 'node', target, 'is_also_required', {_IS_ALSO_REQUIRED})
                            ORDER BY id) AS members
            FROM dependencies d WHERE source = :source AND group_name IS NOT NULL
            GROUP BY group_name ORDER BY lower(group_name)""",
        source=source,
    )
