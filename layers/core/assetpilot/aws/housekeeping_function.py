"""The steps of a deploy that CloudFormation cannot take by itself."""

from assetpilot.aws.clients import client, destroy_versions, empty_bucket
from assetpilot.aws.custom_resource import carry_out
from assetpilot.aws.observability import Handler, Json, observe
from assetpilot.jobs.retrying import retry

# A new role takes a while to become known to other services.
ROLE_TRIES, ROLE_PAUSE_SECONDS = 12, 5


def housekeeping_handler() -> Handler:
    observe()
    return lambda event, context: carry_out(event, "housekeeping", lambda: _step(event))


def _step(event: Json) -> None:
    match event["RequestType"], event["ResourceProperties"]:
        case "Create" | "Update", {"LoggingRole": role}:
            _offer_logging_role(role)
        case "Delete", {"Buckets": buckets, "SecretPrefix": prefix}:
            for bucket in event["ResourceProperties"].get("VersionedBuckets", ()):
                destroy_versions(bucket)
            _clear_away(buckets, prefix)


def _offer_logging_role(role: str) -> None:
    """API Gateway has one such role for all of a region's APIs. One that is in place is someone else's choice."""
    gateway = client("apigateway")
    if (current := gateway.get_account().get("cloudwatchRoleArn")) and _exists(current):
        return
    change = [{"op": "replace", "path": "/cloudwatchRoleArn", "value": role}]
    retry(
        lambda: gateway.update_account(patchOperations=change),
        gateway.exceptions.BadRequestException,
        when=lambda failure, tries: tries < ROLE_TRIES,
        pause=lambda *_: ROLE_PAUSE_SECONDS,
    )


def _exists(role: str) -> bool:
    iam = client("iam")
    try:
        iam.get_role(RoleName=role.rpartition("/")[2])
    except iam.exceptions.NoSuchEntityException:
        return False
    return True


def _clear_away(buckets: list[str], prefix: str) -> None:
    for bucket in buckets:
        empty_bucket(bucket)
    secrets = client("secretsmanager")
    for secret in secrets.get_paginator("list_secrets").paginate().build_full_result().get("SecretList", []):
        if secret["Name"].startswith(prefix):
            secrets.delete_secret(SecretId=secret["ARN"], ForceDeleteWithoutRecovery=True)
