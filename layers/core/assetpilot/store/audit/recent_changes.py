"""What the audit trail says of graph nodes."""

from collections.abc import Iterable
from datetime import datetime

from assetpilot.domain.graph.propagation import Node
from assetpilot.store.audit.history import LATEST_SEED
from assetpilot.store.query import integer_array
from assetpilot.store.secrecy import shown_states
from assetpilot.store.transaction import Row, Transaction


def recent_changes(
    tx: Transaction,
    nodes: Iterable[Node],
    since: datetime,
    limit: int,
    until: datetime | None = None,
    *,
    additions: bool = True,
) -> dict[Node, list[Row]]:
    """The latest changes to each node, its tasks and its own dependencies. Each row has the node's `total`.

    Seeding replaces the inventory and reuses its ids, so neither it nor anything before it counts.
    """
    rows = tx.rows(
        f"""WITH recent AS (
                SELECT id, CASE entity
                    WHEN 'assets' THEN entity_id
                    WHEN 'services' THEN -entity_id
                    WHEN 'maintenance_tasks' THEN CAST(coalesce(after, before) ->> 'asset_id' AS integer)
                    WHEN 'dependencies' THEN CAST(coalesce(after, before) ->> 'source' AS integer) END AS node
                FROM audit_trail WHERE change_set_id IN (
                    SELECT id FROM change_sets
                    WHERE at BETWEEN :since AND coalesce(CAST(:until AS timestamptz), 'infinity')
                    AND position > {LATEST_SEED})
                AND (:additions OR before IS NOT NULL OR entity = 'maintenance_tasks')
            ), ranked AS (
                SELECT id, node, count(*) OVER (PARTITION BY node) AS total,
                       row_number() OVER (PARTITION BY node ORDER BY id DESC) AS place
                FROM recent WHERE node = ANY (:nodes))
            SELECT node, total, ranked.id, change_set_id, at, actor, operation, entity, before, after,
                   coalesce(a.name, s.name) AS target,
                   (SELECT u.at FROM change_sets u WHERE u.id = undone_by) AS undone_at
            FROM ranked JOIN audit_trail USING (id)
            LEFT JOIN assets a ON a.id = CAST(coalesce(after, before) ->> 'target_asset_id' AS integer)
            LEFT JOIN services s ON s.id = CAST(coalesce(after, before) ->> 'target_service_id' AS integer)
            WHERE place <= {limit:d} ORDER BY place""",
        nodes=integer_array(nodes),
        since=since,
        until=until,
        additions=additions,
    )
    found: dict[Node, list[Row]] = {}
    for row in shown_states(tx, rows):
        found.setdefault(row.pop("node"), []).append(row)
    return found
