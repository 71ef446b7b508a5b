"""The dashboard, and the alarms with their topic."""

from aws_cdk import Duration, Stack
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from constructs import Construct

from assetpilot.domain.telemetry import NAMESPACE
from infra.config import Config
from infra.database import Database
from infra.http_api import HttpApi
from infra.investigation_machine import InvestigationMachine
from infra.run_machine import RunMachine


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        id: str,
        config: Config,
        api: HttpApi,
        runs: RunMachine,
        investigations: InvestigationMachine,
        database: Database | None,
    ) -> None:
        super().__init__(scope, id)
        self._config = config
        self.topic = self._topic()
        tool_errors = {name: self._ours("ToolErrors", tool=name) for name in runs.tools}
        graphs: dict[str, list[cloudwatch.Metric]] = {
            "Runs": [self._ours("Runs"), self._ours("FailedRuns")],
            "Tokens": [self._ours("InputTokens"), self._ours("OutputTokens")],
            "Model cost in dollars": [self._ours("CostUsd")],
            "Tool milliseconds, p95": [self._ours("ToolMilliseconds", "p95", tool=name) for name in runs.tools],
            "Tool faults": list(tool_errors.values()),
            "Requests": [
                api.gateway.metric_count(),
                api.gateway.metric_client_error(),
                api.gateway.metric_server_error(),
            ],
            "Open streams": [api.streaming.metric("ConcurrentExecutions", statistic="Maximum")],
        }

        self._alarm("FailedRuns", self._ours("FailedRuns"), 3, "Runs are failing.")
        self._alarm("TimedOutRuns", runs.machine.metric_timed_out(), 1, "A run's execution ran out of time.")
        self._alarm("ServerErrors", api.gateway.metric_server_error(), 25, "The API is answering 5xx.")
        self._alarm("StreamsFull", api.streaming.metric_throttles(), 1, "Streams are being refused: see max_streams.")
        unheard = runs.unheard.metric_approximate_number_of_messages_visible()
        self._alarm("UnheardStops", unheard, 1, "An execution stopped, and its run could not be ended.")
        self._alarm("FailedInvestigations", investigations.machine.metric_failed(), 1, "An investigation broke off.")
        unheard = investigations.unheard.metric_approximate_number_of_messages_visible()
        self._alarm("UnheardJobStops", unheard, 1, "An execution stopped, and its investigation could not be ended.")
        for name, metric in tool_errors.items():
            self._alarm(f"Faults-{name}", metric, 3, f"{name} is timing out or failing.")
        if cap := config.product_settings.agent_daily_cost_usd:
            daily = self._ours("CostUsd").with_(period=Duration.days(1))
            self._alarm("DailyCost", daily, cap * 0.8, "Model spend is near the daily cap.")
        if database:
            used = database.cluster.metric_acu_utilization()
            graphs["Database capacity in use, percent"] = [used]
            self._alarm("DatabaseFull", used, 90, "The database is near max_capacity.", periods=3)

        dashboard = cloudwatch.Dashboard(self, "Dashboard")
        dashboard.add_widgets(
            *(cloudwatch.GraphWidget(title=title, left=lines, width=8) for title, lines in graphs.items())
        )

    def _topic(self) -> sns.Topic:
        topic = sns.Topic(self, "Alarms", enforce_ssl=True)
        # A topic with a policy of its own no longer lets the account's alarms publish by default.
        topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal("cloudwatch.amazonaws.com")],
                actions=["sns:Publish"],
                resources=[topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Stack.of(self).account}},
            )
        )
        if self._config.alarm_email:
            topic.add_subscription(subscriptions.EmailSubscription(self._config.alarm_email))
        return topic

    def _ours(self, name: str, statistic: str = "Sum", **dimensions: str) -> cloudwatch.Metric:
        return cloudwatch.Metric(
            namespace=NAMESPACE,
            metric_name=name,
            statistic=statistic,
            dimensions_map={"service": self._config.prefix, **dimensions},
        )

    def _alarm(self, id: str, metric: cloudwatch.Metric, threshold: float, meaning: str, periods: int = 1) -> None:
        alarm = metric.create_alarm(
            self,
            id,
            alarm_description=meaning,
            threshold=threshold,
            evaluation_periods=periods,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        )
        alarm.add_alarm_action(actions.SnsAction(self.topic))
