from collections.abc import Iterable
from datetime import datetime

from assetpilot.domain.graph.propagation import Node
from assetpilot.store.query import integer_array
from assetpilot.store.secrecy import shown
from assetpilot.store.transaction import Row, Transaction


def between(tx: Transaction, nodes: Iterable[Node], start: datetime, end: datetime) -> list[Row]:
    rows = tx.rows(
        """SELECT id, graph_node AS node, release, notes, deployed_at FROM deploys
           WHERE graph_node = ANY (:nodes) AND deployed_at BETWEEN :start AND :end""",
        nodes=integer_array(nodes),
        start=start,
        end=end,
    )
    return shown(tx, "deploys", rows)
