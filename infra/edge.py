"""The one CloudFront distribution in front of everything."""

from aws_cdk import Duration
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_cloudfront as cloudfront
from aws_cdk import aws_cloudfront_origins as origins
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from infra.findings import accept
from infra.state_stack import LETTERS_AND_DIGITS


class Edge(Construct):
    def __init__(self, scope: Construct, id: str, gateway: apigateway.RestApi, access_logs: s3.IBucket) -> None:
        super().__init__(scope, id)
        origin = origins.RestApiOrigin(
            gateway, custom_headers={"x-api-key": self._origin_key(gateway)}, read_timeout=Duration.seconds(60)
        )
        # No error pages here: they hold for the whole distribution, and would swallow the API's errors.
        self.distribution = cloudfront.Distribution(
            self,
            "Distribution",
            default_behavior=cloudfront.BehaviorOptions(
                origin=origin,
                viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
                allowed_methods=cloudfront.AllowedMethods.ALLOW_ALL,
                cache_policy=cloudfront.CachePolicy.CACHING_DISABLED,
                origin_request_policy=cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
                response_headers_policy=self._api_headers(),
                compress=False,
                function_associations=[self._host_forwarding()],
            ),
            log_bucket=access_logs,
            log_file_prefix="cloudfront/",
        )
        self.url = f"https://{self.distribution.distribution_domain_name}"
        accept(self.distribution, "CFR1", "CFR2", because="Geographic limits and WAF are the operator's choice.")
        accept(
            self.distribution, "CFR4", because="The default certificate's TLS policy is fixed without a custom domain."
        )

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

    def _host_forwarding(self) -> cloudfront.FunctionAssociation:
        """API Gateway must get its own name as Host, and the functions need the public one."""
        code = """function handler(event) {
            event.request.headers['x-forwarded-host'] = { value: event.request.headers.host.value };
            return event.request;
        }"""
        function = cloudfront.Function(self, "ForwardHost", code=cloudfront.FunctionCode.from_inline(code))
        return cloudfront.FunctionAssociation(function=function, event_type=cloudfront.FunctionEventType.VIEWER_REQUEST)

    def _api_headers(self) -> cloudfront.ResponseHeadersPolicy:
        # API Gateway renames WWW-Authenticate, and CloudFront runs no function on an error. So every answer gets it.
        challenge = cloudfront.ResponseCustomHeader(header="WWW-Authenticate", value="Bearer", override=True)
        return cloudfront.ResponseHeadersPolicy(
            self,
            "ApiHeaders",
            custom_headers_behavior=cloudfront.ResponseCustomHeadersBehavior(custom_headers=[challenge]),
            security_headers_behavior=cloudfront.ResponseSecurityHeadersBehavior(
                content_type_options=cloudfront.ResponseHeadersContentTypeOptions(override=True),
                strict_transport_security=cloudfront.ResponseHeadersStrictTransportSecurity(
                    access_control_max_age=Duration.days(365), override=True
                ),
            ),
        )
