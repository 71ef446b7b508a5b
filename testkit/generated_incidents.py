"""Generated incidents, each with a planted cause and louder noise, ranked with no model. The logs are in moto."""

import os
import random
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from moto import mock_aws

from assetpilot.domain.caller import local_caller
from assetpilot.domain.graph.propagation import Node, node_of, propagate, type_of
from assetpilot.domain.log_groups import KEY
from assetpilot.investigation import cloudwatch
from assetpilot.investigation.service import InvestigationRequest, Investigations
from assetpilot.llm.providers import Models
from assetpilot.settings import Settings
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.inventory import editing
from assetpilot.store.inventory.graph import StoredGraph
from assetpilot.store.transaction import Transaction

INCIDENTS = 50
SEEDS = range(1000, 1000 + INCIDENTS)
ME = local_caller("cli")
FAULTS = ("FATAL disk write failed on volume {}", "ERROR out of memory, killed process {}", "ERROR link {} flapping")
SYMPTOMS = ("ERROR upstream timeout after {} ms", "ERROR connection refused, attempt {}")
NOISE = (
    "ERROR thumbnail {} could not be resized",
    "ERROR deprecated client version {}",
    "ERROR login failed for id {}",
)
PAPERWORK = (
    ("edit", "notes = 'Relabelled.'"),
    ("sync", "extra = extra || jsonb_build_object('Last seen', random())"),
    ("edit", "warranty_until = DATE '2031-01-01'"),
)


@dataclass
class Incident:
    seed: int
    now: datetime
    names: dict[Node, str] = field(default_factory=dict)
    logs: dict[Node, list[tuple[datetime, str]]] = field(default_factory=dict)
    cause: Node = 0
    alerting: list[Node] = field(default_factory=list)
    healthy: list[Node] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.dice = random.Random(self.seed)

    def ago(self, least: float, most: float) -> datetime:
        return self.now - timedelta(minutes=self.dice.uniform(least, most))

    def log(self, node: Node, texts: tuple[str, ...], lines: int, start: datetime) -> None:
        if node in self.logs:
            text, step = self.dice.choice(texts), (self.now - start) / lines
            self.logs[node] += [(start + step * n, text.format(self.dice.randrange(9999))) for n in range(lines)]

    def loudest(self) -> Node:
        return max(self.logs, key=lambda node: sum("INFO" not in text for _, text in self.logs[node]))


def first_places(db: Database, seeds: range = SEEDS) -> tuple[int, int]:
    """How often the ranking puts the cause first, and how often the node with the most errors is the cause."""
    now = datetime.now(UTC)
    settings = Settings(assetpilot_now=now, investigation_log_groups="/incident/*")
    investigations = Investigations(db, settings, Models(settings))
    ours = baseline = 0
    with mock_aws(), patch.dict(os.environ, AWS_DEFAULT_REGION="us-east-1", AWS_EC2_METADATA_DISABLED="true"):
        cloudwatch.client.cache_clear()
        for seed in seeds:
            incident = generate(db, seed, now)
            alerting, healthy = ([incident.names[n] for n in nodes] for nodes in (incident.alerting, incident.healthy))
            found = investigations.create(ME, InvestigationRequest(nodes=alerting, healthy=healthy, mode="no_model"))
            while found.status == "running":
                time.sleep(0.03)
                found = investigations.get(ME, found.id)
            assert found.report, found.error
            ours += found.report.causes[0].node.name == incident.names[incident.cause]
            baseline += incident.loudest() == incident.cause
    cloudwatch.client.cache_clear()
    return ours, baseline


def generate(db: Database, seed: int, now: datetime) -> Incident:
    incident = Incident(seed, now)
    dice = incident.dice
    with db.transaction() as tx:
        declare_change_set(tx, ME, "import", incident.ago(45, 55) if seed % 2 else now - timedelta(days=30))
        apps = _build(tx, incident)
        outcomes = {node: set(propagate(StoredGraph(tx), [node]).down) for node in incident.names}
    incident.cause = dice.choice([node for node in outcomes if len(outcomes[node].intersection(apps)) >= 2])
    down = outcomes[incident.cause]
    incident.alerting = dice.sample(hit := [app for app in apps if app in down], dice.randint(1, min(len(hit), 3)))
    incident.healthy = [app for app in apps if app not in down][: dice.randint(0, 1)]

    onset = incident.ago(10, 45)
    trace = dice.choice(("errors", "change", "both")) if incident.cause in incident.logs else "change"
    if trace != "change":
        incident.log(incident.cause, FAULTS, dice.randint(1, 8), onset)
    if trace != "errors":
        _change(db, incident, incident.cause, onset - timedelta(minutes=dice.uniform(0, 10)), dice.random() < 0.3)
    for victim in sorted(down):
        incident.log(victim, SYMPTOMS, dice.randint(20, 60), onset + timedelta(minutes=dice.uniform(0, 3)))

    bystanders = [node for node in incident.names if node != incident.cause and node not in down]
    for node in dice.sample([each for each in bystanders if each in incident.logs] or bystanders, 1):
        incident.log(node, NOISE, dice.randint(150, 300), incident.ago(5, 60))
    for node in incident.names:
        incident.log(node, ("INFO request {} served",), 5, incident.ago(59, 60))
        if dice.random() < 0.2:
            incident.log(node, NOISE, dice.randint(10, 80), incident.ago(59, 60))
        if dice.random() < 0.2:
            incident.log(node, NOISE, dice.randint(1, 3), incident.ago(1, 60))
    others = [node for node in incident.names if node != incident.cause]
    for minutes in (60, 24 * 60, 24 * 60, 24 * 60):
        _change(db, incident, dice.choice(others), incident.ago(1, minutes), take_out=False)
    _do_paperwork(db, incident, others, onset)
    _ship_logs(incident)
    return incident


def _build(tx: Transaction, incident: Incident) -> list[Node]:
    """Power, switches, servers, platform services and the apps that alert. A fifth of them have no logs."""
    dice = incident.dice

    def layer(kind: str, number: int, table: str) -> list[Node]:
        nodes = []
        for name in (f"i{incident.seed}-{kind}-{place}" for place in range(number)):
            has_logs = dice.random() < 0.8
            values = {"name": name, "extra": {KEY: f"/incident/{name}"} if has_logs else {}}
            record_id = editing.insert(
                tx, table, values | ({"tag": name, "status": "in_use"} if table == "assets" else {})
            )
            nodes.append(node_of("asset" if table == "assets" else "service", record_id))
            incident.names[nodes[-1]] = name
            incident.logs |= {nodes[-1]: []} if has_logs else {}
        return nodes

    def need(source: Node, targets: list[Node], group: str | None = None) -> None:
        for target in targets:
            ends = {f"source_{type_of(source)}_id": abs(source), f"target_{type_of(target)}_id": abs(target)}
            editing.insert(tx, "dependencies", {**ends, "group_name": group})

    power, switches, servers = layer("pdu", 2, "assets"), layer("switch", 2, "assets"), layer("server", 5, "assets")
    platforms, apps = layer("platform", 3, "services"), layer("app", 5, "services")
    for switch in switches:
        need(switch, [dice.choice(power)])
    for server in servers:
        need(server, [dice.choice(power), dice.choice(switches)])
    for service in (*platforms, *apps):
        paired = dice.random() < 0.4
        need(service, dice.sample(servers, 1 + paired), "hosts" if paired else None)
    for app in apps:
        need(app, dice.sample(platforms, dice.randint(1, 2)))
    return apps


def _change(db: Database, incident: Incident, node: Node, at: datetime, take_out: bool) -> None:
    with db.transaction() as tx:
        declare_change_set(tx, ME, "edit", at)
        if take_out and node > 0:
            editing.update(tx, "assets", node, {"status": "maintenance"})
        else:
            table, release = f"{type_of(node)}s", {"release": str(incident.dice.random())}
            tx.execute(f"UPDATE {table} SET extra = extra || :release WHERE id = :id", release=release, id=abs(node))


def _do_paperwork(db: Database, incident: Incident, nodes: list[Node], onset: datetime) -> None:
    """A note, a synced column and a new warranty date, each on an innocent node and just before the incident."""
    dice = incident.dice
    for operation, change in PAPERWORK:
        with db.transaction() as tx:
            declare_change_set(tx, ME, operation, onset - timedelta(minutes=dice.uniform(0, 10)))
            tx.execute(f"UPDATE assets SET {change} WHERE id = :id", id=dice.choice([n for n in nodes if n > 0]))


def _ship_logs(incident: Incident) -> None:
    client = cloudwatch.client()
    for node, lines in incident.logs.items():
        group = {"logGroupName": f"/incident/{incident.names[node]}"}
        client.create_log_group(**group)
        client.create_log_stream(**group, logStreamName="main")
        events = [{"timestamp": round(at.timestamp() * 1000), "message": text} for at, text in sorted(lines)]
        client.put_log_events(**group, logStreamName="main", logEvents=events)
