"""The one CloudFront distribution in front of everything."""

from aws_cdk import Annotations, Aws, CfnCondition, Duration, Fn, IResolvable
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_certificatemanager as certificates
from aws_cdk import aws_cloudfront as cloudfront
from aws_cdk import aws_cloudfront_origins as origins
from aws_cdk import aws_route53 as route53
from aws_cdk import aws_route53_targets as route53_targets
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from assetpilot.api.authentication import CALENDAR_CHALLENGE, CALENDAR_PATH
from assetpilot.api.web import content_security_policy
from assetpilot.infra.findings import accept
from assetpilot.infra.http_api import STAGE
from assetpilot.infra.state_stack import LETTERS_AND_DIGITS, StateStack

API_PATHS = ("/api/*", "/mcp", "/healthz", "/ping", "/invocations", "/invocations/*", "/openapi.json", "/.well-known/*")
VIEWER_HEADER = "x-viewer-address"
# CloudFront delivers its logs to a bucket in no other region.
_ALWAYS_ENABLED = (
    ("us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1"),
    ("eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3"),
    ("ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2"),
)
# API Gateway must get its own name as Host, and the functions need the public one.
_FORWARD_HOST = """function handler(event) {
    event.request.headers['x-forwarded-host'] = { value: event.request.headers.host.value };
    event.request.headers['VIEWER_HEADER'] = { value: event.viewer.ip };
    return event.request;
}""".replace("VIEWER_HEADER", VIEWER_HEADER)
_ONE_PAGE = """function handler(event) {
    event.request.uri = '/index.html';
    return event.request;
}"""


class Edge(Construct):
    def __init__(self, scope: Construct, id: str, gateway: apigateway.RestApi, state: StateStack) -> None:
        super().__init__(scope, id)
        config = state.config
        self._prefix = f"{config.prefix}-{Aws.REGION}"  # CloudFront's names hold for the whole account.
        # Not by way of the stage, which waits for the functions. With Cognito they wait for this address.
        self._api = origins.HttpOrigin(
            f"{gateway.rest_api_id}.execute-api.{Aws.REGION}.{Aws.URL_SUFFIX}",
            origin_path=f"/{STAGE}",
            custom_headers={"x-api-key": self._origin_key(gateway)},
            read_timeout=Duration.seconds(60),
        )
        self._forward_host = self._on_request("ForwardHost", _FORWARD_HOST)
        web = s3.Bucket.from_bucket_attributes(self, "Web", bucket_name=state.web.name, bucket_arn=state.web.arn)
        files = origins.S3BucketOrigin.with_origin_access_control(web)
        reason = "The state stack's bucket policy lets this account's distributions read the UI's files."
        Annotations.of(self).acknowledge_warning(
            "@aws-cdk/aws-cloudfront-origins:updateImportedBucketPolicyOac", reason
        )
        sign_in = state.users.origins if state.users else config.product_settings.sign_in_origins
        buckets = [
            f"https://{each.name}.s3.{Aws.REGION}.{Aws.URL_SUFFIX}" for each in (state.uploads, state.attachments)
        ]
        policy = content_security_policy(*buckets, *sign_in)
        # No error pages here: they hold for the whole distribution, and would swallow the API's errors.
        self.distribution = cloudfront.Distribution(
            self,
            "Distribution",
            default_behavior=cloudfront.BehaviorOptions(
                origin=files,
                viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
                cache_policy=cloudfront.CachePolicy.CACHING_DISABLED,
                response_headers_policy=self._headers("Page", {"Cache-Control": "no-cache"}, policy),
                function_associations=[self._on_request("OnePage", _ONE_PAGE)],
            ),
            additional_behaviors={
                # The first path that fits is taken.
                CALENDAR_PATH: self._to_api("Calendar", CALENDAR_CHALLENGE),
                **dict.fromkeys(API_PATHS, self._to_api("Api", "Bearer")),
                # These files' names hold their hashes, so a cached copy is never stale.
                "/static/*": cloudfront.BehaviorOptions(
                    origin=files,
                    viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
                    response_headers_policy=self._headers("Static", {"Cache-Control": "max-age=31536000"}, policy),
                ),
            },
            domain_names=[config.domain_name] if config.domain_name else None,
            certificate=certificates.Certificate.from_certificate_arn(self, "Certificate", config.certificate_arn)
            if config.certificate_arn
            else None,
            web_acl_id=config.web_acl_arn,
        )
        for part in self.distribution.node.find_all():
            if isinstance(part, cloudfront.CfnOriginAccessControl):
                part.add_property_override("OriginAccessControlConfig.Name", self._prefix)
            elif isinstance(part, cloudfront.CfnDistribution) and state.access_logs:
                part.add_property_override("DistributionConfig.Logging", self._logging(state.access_logs))
        if config.domain_name and config.hosted_zone_id:
            self._point(config.domain_name, config.hosted_zone_id)
        self.url = f"https://{config.domain_name or self.distribution.distribution_domain_name}"
        accept(self.distribution, "CFR1", "CFR2", because="Geographic limits and WAF are the operator's choice.")
        if not config.domain_name:
            accept(self.distribution, "CFR4", because="The default certificate's TLS policy is fixed.")
        accept(self.distribution, "CFR3", because="It logs, except in a trial and where CloudFront cannot deliver.")

    def _to_api(self, id: str, challenge: str) -> cloudfront.BehaviorOptions:
        return cloudfront.BehaviorOptions(
            origin=self._api,
            viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
            allowed_methods=cloudfront.AllowedMethods.ALLOW_ALL,
            cache_policy=cloudfront.CachePolicy.CACHING_DISABLED,
            origin_request_policy=cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
            # API Gateway renames WWW-Authenticate, and CloudFront runs no function on an error. So all answers get it.
            response_headers_policy=self._headers(id, {"WWW-Authenticate": challenge}, "default-src 'none'"),
            # The API compresses. With caching off, Accept-Encoding reaches it like any other header of the viewer's.
            compress=False,
            function_associations=[self._forward_host],
        )

    def _logging(self, bucket: s3.Bucket) -> IResolvable:
        # Fn::Or takes at most ten conditions.
        groups = (
            Fn.condition_or(*(Fn.condition_equals(Aws.REGION, each) for each in group)) for group in _ALWAYS_ENABLED
        )
        deliverable = CfnCondition(self, "CanDeliverLogs", expression=Fn.condition_or(*groups))
        logging = {"Bucket": bucket.bucket_regional_domain_name, "Prefix": "cloudfront/"}
        return Fn.condition_if(deliverable.logical_id, logging, Aws.NO_VALUE)

    def _point(self, name: str, zone_id: str) -> None:
        zone = route53.HostedZone.from_hosted_zone_attributes(self, "Zone", hosted_zone_id=zone_id, zone_name=name)
        target = route53.RecordTarget.from_alias(route53_targets.CloudFrontTarget(self.distribution))
        route53.ARecord(self, "Ipv4", zone=zone, target=target)
        route53.AaaaRecord(self, "Ipv6", zone=zone, target=target)

    def _origin_key(self, gateway: apigateway.RestApi) -> str:
        secret = secretsmanager.Secret(
            self,
            "OriginKey",
            description="Proves to the REST API that a request came through CloudFront",
            generate_secret_string=LETTERS_AND_DIGITS,
        )
        accept(secret, "SMG4", because="It only marks CloudFront's requests, and gives no access to any data.")
        # A dynamic reference: the template does not hold the value.
        value = secret.secret_value.unsafe_unwrap()
        plan = gateway.add_usage_plan(
            "CloudFront", api_stages=[apigateway.UsagePlanPerApiStage(stage=gateway.deployment_stage)]
        )
        plan.add_api_key(apigateway.ApiKey(self, "Key", value=value))
        return value

    def _on_request(self, id: str, code: str) -> cloudfront.FunctionAssociation:
        function = cloudfront.Function(self, id, code=cloudfront.FunctionCode.from_inline(code))
        return cloudfront.FunctionAssociation(function=function, event_type=cloudfront.FunctionEventType.VIEWER_REQUEST)

    def _headers(self, id: str, headers: dict[str, str], policy: str) -> cloudfront.ResponseHeadersPolicy:
        custom = [
            cloudfront.ResponseCustomHeader(header=name, value=value, override=True) for name, value in headers.items()
        ]
        return cloudfront.ResponseHeadersPolicy(
            self,
            f"{id}Headers",
            response_headers_policy_name=f"{self._prefix}-{id}",
            custom_headers_behavior=cloudfront.ResponseCustomHeadersBehavior(custom_headers=custom),
            security_headers_behavior=cloudfront.ResponseSecurityHeadersBehavior(
                content_security_policy=cloudfront.ResponseHeadersContentSecurityPolicy(
                    content_security_policy=policy, override=True
                ),
                content_type_options=cloudfront.ResponseHeadersContentTypeOptions(override=True),
                strict_transport_security=cloudfront.ResponseHeadersStrictTransportSecurity(
                    access_control_max_age=Duration.days(365), override=True
                ),
            ),
        )
