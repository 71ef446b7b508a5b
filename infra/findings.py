"""Exceptions to cdk-nag's rules."""

from aws_cdk import Acknowledgment, Stack, Validations
from constructs import IConstruct


def accept(scope: IConstruct, *rules: str, because: str) -> None:
    for rule in rules:
        Validations.of(scope).acknowledge(Acknowledgment(id=f"AwsSolutions-{rule}", reason=because))


def spelt_arn(stack: Stack, service: str, resource: str, regional: bool = True) -> str:
    """As cdk-nag spells it."""
    region = stack.region if regional else ""
    arn = f"arn:{stack.partition}:{service}:{region}:{stack.account}:{resource}"
    for token, name in ((stack.partition, "Partition"), (stack.region, "Region"), (stack.account, "AccountId")):
        arn = arn.replace(token, f"<AWS::{name}>") if token.startswith("${") else arn
    return arn
