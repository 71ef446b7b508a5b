"""A web ACL on the API. It is regional, since one on CloudFront could be made only in us-east-1."""

from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_wafv2 as waf
from constructs import Construct

from assetpilot.infra.config import Config
from assetpilot.infra.edge import VIEWER_HEADER

REQUESTS_IN_FIVE_MINUTES = 10_000
# Imports, prompts and filters are long, and quote addresses, paths and markup. These rules count them and let them by.
_ONLY_COUNTED = (
    *(
        f"{rule}_{part}"
        for rule in ("EC2MetaDataSSRF", "GenericLFI", "GenericRFI", "CrossSiteScripting")
        for part in ("BODY", "QUERYARGUMENTS")
    ),
    *("SizeRestrictions_BODY", "SizeRestrictions_QUERYSTRING", "RestrictedExtensions_QUERYARGUMENTS"),
    "NoUserAgent_HEADER",
)
Acl = waf.CfnWebACL


class Firewall(Construct):
    def __init__(self, scope: Construct, id: str, config: Config, gateway: apigateway.RestApi) -> None:
        super().__init__(scope, id)
        by_viewer = Acl.RateBasedStatementProperty(
            limit=REQUESTS_IN_FIVE_MINUTES,
            aggregate_key_type="FORWARDED_IP",
            forwarded_ip_config=Acl.ForwardedIPConfigurationProperty(
                header_name=VIEWER_HEADER, fallback_behavior="MATCH"
            ),
        )
        rate = Acl.RuleProperty(
            name="Rate",
            priority=0,
            action=Acl.RuleActionProperty(block={}),
            statement=Acl.StatementProperty(rate_based_statement=by_viewer),
            visibility_config=_measured("Rate"),
        )
        acl = Acl(
            self,
            "Acl",
            scope="REGIONAL",
            default_action=Acl.DefaultActionProperty(allow={}),
            rules=[rate, _managed(1, "KnownBadInputs", ()), _managed(2, "Common", _ONLY_COUNTED)],
            visibility_config=_measured(config.prefix),
        )
        waf.CfnWebACLAssociation(
            self, "OnApi", resource_arn=gateway.deployment_stage.stage_arn, web_acl_arn=acl.attr_arn
        )


def _managed(priority: int, name: str, counted: tuple[str, ...]) -> Acl.RuleProperty:
    count = Acl.RuleActionProperty(count={})
    group = Acl.ManagedRuleGroupStatementProperty(
        vendor_name="AWS",
        name=f"AWSManagedRules{name}RuleSet",
        rule_action_overrides=[Acl.RuleActionOverrideProperty(name=each, action_to_use=count) for each in counted]
        or None,
    )
    return Acl.RuleProperty(
        name=name,
        priority=priority,
        override_action=Acl.OverrideActionProperty(none={}),
        statement=Acl.StatementProperty(managed_rule_group_statement=group),
        visibility_config=_measured(name),
    )


def _measured(name: str) -> Acl.VisibilityConfigProperty:
    # A sampled request would show its headers, and with them a token.
    return Acl.VisibilityConfigProperty(
        metric_name=name, cloud_watch_metrics_enabled=True, sampled_requests_enabled=False
    )
