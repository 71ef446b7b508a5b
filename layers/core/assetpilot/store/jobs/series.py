"""The metrics that a job was given or has fetched."""

import json
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from assetpilot.domain.graph.propagation import Node
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Transaction


def save(tx: Transaction, job_id: UUID, series: Sequence[Sequence[Any]]) -> None:
    """Each is a node, a metric, points and a baseline."""
    tx.execute(
        """INSERT INTO metric_series (job_id, node, metric, points, baseline)
           SELECT :job, * FROM json_to_recordset(:series) AS s (node integer, metric text, points json, baseline json)
           ON CONFLICT (job_id, node, metric) DO UPDATE SET points = excluded.points""",
        job=job_id,
        series=json.dumps([dict(zip(("node", "metric", "points", "baseline"), each, strict=True)) for each in series]),
    )


def of_job(tx: Transaction, job_id: UUID, nodes: Iterable[Node] | None = None) -> list[list[Any]]:
    found = tx.value(
        """SELECT json_agg(json_build_array(node, metric, points, baseline) ORDER BY node, metric) FROM metric_series
           WHERE job_id = :job AND (CAST(:nodes AS integer[]) IS NULL OR node = ANY (:nodes))""",
        job=job_id,
        nodes=None if nodes is None else integer_array(nodes),
    )
    return list(found or ())
