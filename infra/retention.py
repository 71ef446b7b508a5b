"""What becomes of a resource that holds data when its stack goes."""

from aws_cdk import RemovalPolicy

from assetpilot.infra.config import Config


def data_removal(config: Config) -> RemovalPolicy:
    """A plain Retain would keep the leftovers of a failed first deploy, and they would block its rollback."""
    return RemovalPolicy.DESTROY if config.trial else RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE
