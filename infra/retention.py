"""What becomes of a resource that holds data when its stack goes, and how long its backups last."""

from aws_cdk import Duration, RemovalPolicy

from assetpilot.infra.config import Config


def data_removal(config: Config) -> RemovalPolicy:
    """A plain Retain would keep the leftovers of a failed first deploy, and they would block its rollback."""
    return RemovalPolicy.DESTROY if config.trial else RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE


def backup_retention(config: Config) -> Duration:
    return Duration.days(35 if config.prod else 7)
