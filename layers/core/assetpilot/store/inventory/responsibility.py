"""Who looks after the nodes of the graph, and which of them nobody does."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from assetpilot.domain.graph.propagation import Node
from assetpilot.store.query import CRITICALITY_RANK, Conditions, integer_array, page_of, person_json, unweighed
from assetpilot.store.transaction import Row, Transaction

DUTIES_NAMED = 3


class Responsibility(NamedTuple):
    """Each part is `{total, items}`."""

    people: Row
    """Owners and custodians. Whoever owns the most critical service comes first."""
    unowned: Row
    """The services that have no owner, the most critical first."""
    unheld: Row
    """The names of the assets that have no custodian."""


def responsibility_for(
    tx: Transaction, nodes: Collection[Node], most_people: int, most_named: int, excused: Iterable[Node] = ()
) -> Responsibility:
    """The assets are read once, since they may be the whole inventory. Those `excused` are not counted as unheld."""
    services = [node for node in nodes if node < 0]
    # OFFSET keeps the primary key the sole condition, so that its index is used.
    found = tx.one(
        f"""WITH duties AS MATERIALIZED (
                SELECT owner_id AS person, {CRITICALITY_RANK} AS rank, array_agg(CAST(name AS text)) AS names
                FROM services s WHERE id = ANY (:services) AND owner_id IS NOT NULL GROUP BY owner_id, criticality
                UNION ALL
                SELECT custodian_id, 5, array_agg(CAST(name AS text)) FROM (
                    SELECT id, name, custodian_id FROM assets WHERE id = ANY ({unweighed(":assets")}) OFFSET 0) a
                WHERE custodian_id IS NOT NULL OR id <> ALL (:excused) GROUP BY custodian_id
            ), listed AS (
                SELECT person, min(rank) AS rank, sum(cardinality(names)) AS nodes FROM duties
                WHERE person IS NOT NULL GROUP BY person ORDER BY rank, nodes DESC, person LIMIT {most_people:d}
            ), contacts AS (
                SELECT listed.rank, person AS id, {person_json("person")} AS person, nodes,
                       (array_agg(name ORDER BY duties.rank, name))[1:{DUTIES_NAMED:d}] AS responsible_for
                FROM listed JOIN duties USING (person), unnest(names) name GROUP BY listed.person, listed.rank, nodes
            )
            SELECT (SELECT count(DISTINCT person) FROM duties) AS people,
                   (SELECT json_agg(json_build_array(person, nodes, responsible_for) ORDER BY rank, nodes DESC, id)
                    FROM contacts) AS contacts,
                   coalesce((SELECT cardinality(names) FROM duties WHERE person IS NULL), 0) AS unheld,
                   ARRAY(SELECT name FROM duties, unnest(names) name WHERE person IS NULL
                         ORDER BY name LIMIT {most_named:d}) AS names""",
        services=integer_array([-node for node in services]),
        assets=integer_array([node for node in nodes if node > 0]),
        excused=integer_array(excused),
    )
    contacts = [person | {"nodes": count, "responsible_for": names} for person, count, names in found["contacts"] or ()]
    return Responsibility(
        people={"total": found["people"], "items": contacts},
        unowned=unowned_services(tx, services, most_named),
        unheld={"total": found["unheld"], "items": found["names"]},
    )


def unowned_services(tx: Transaction, services: Iterable[Node], limit: int) -> Row:
    where = Conditions()
    where.add("owner_id IS NULL AND id = ANY (:ids)", ids=integer_array([-node for node in services]))
    return page_of(tx, "id, name, criticality", "services s", where, f"{CRITICALITY_RANK}, name", limit)
