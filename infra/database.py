"""Aurora Serverless v2, and who may connect to it as whom."""

import os
from typing import Any

from aws_cdk import Acknowledgment, Duration, Validations
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_iam as iam
from aws_cdk import aws_rds as rds
from constructs import Construct

from assetpilot.infra.certificates import CA_BUNDLE, require_roots_for
from assetpilot.infra.config import Config
from assetpilot.infra.findings import accept
from assetpilot.infra.network import Network
from assetpilot.infra.retention import backup_retention, data_removal
from assetpilot.infra.versions import POSTGRES
from assetpilot.store.access.grants import GRANTS

NAME = "assetpilot"
OWNER = "assetpilot_owner"


class Database(Construct):
    def __init__(self, scope: Construct, id: str, config: Config, network: Network) -> None:
        super().__init__(scope, id)
        require_roots_for(os.environ.get("CDK_DEFAULT_REGION"))
        self.cluster = self._cluster(config, network)
        for part in self.cluster.node.find_all():
            if isinstance(part, rds.CfnDBInstance | rds.CfnDBSubnetGroup):
                part.apply_removal_policy(data_removal(config))
            elif isinstance(part, rds.CfnDBCluster) and config.snapshot:
                # Aurora upgrades itself, and cannot restore to a version older than the snapshot's.
                part.add_property_deletion_override("EngineVersion")
        self.cluster.connections.allow_from(network.functions, ec2.Port.POSTGRES)
        assert self.cluster.secret
        self.owner_secret = self.cluster.secret
        self.proxy = self._proxy(network) if config.prod else None

        accept(self, "RDS11", because="Only the functions' security group can reach the port.")
        accept(
            self, "SMG4", because="Only the migrate function can read this password, and only in the VPC is it of use."
        )
        if not config.protects_cluster:
            accept(self, "RDS10", because="Deleting the stack still retains the cluster, except in a trial.")

    def connect(self, function_role: iam.IRole, user: str) -> dict[str, str]:
        """Let the role connect as the user, and return the environment that it needs for that."""
        environment = {"DB_NAME": NAME, "DB_USER": user}
        if self.proxy and user != OWNER:
            self.proxy.grant_connect(function_role, user)
            return environment | {"DB_HOST": self.proxy.endpoint}
        self.cluster.grant_connect(function_role, user)
        return environment | {"DB_HOST": self.cluster.cluster_endpoint.hostname, "DB_CA_BUNDLE": f"/opt/{CA_BUNDLE}"}

    def _cluster(self, config: Config, network: Network) -> rds.DatabaseCluster | rds.DatabaseClusterFromSnapshot:
        reader = rds.ClusterInstance.serverless_v2("Reader", scale_with_writer=True, publicly_accessible=False)
        version = rds.AuroraPostgresEngineVersion.of(
            POSTGRES, POSTGRES.partition(".")[0], serverless_v2_auto_pause_supported=True
        )
        options: dict[str, Any] = {
            "engine": rds.DatabaseClusterEngine.aurora_postgres(version=version),
            "writer": rds.ClusterInstance.serverless_v2("Writer", publicly_accessible=False),
            "readers": [reader] if config.prod else [],
            "serverless_v2_min_capacity": 0.5 if config.prod else 0,
            "serverless_v2_max_capacity": config.max_capacity,
            "serverless_v2_auto_pause_duration": None if config.prod else Duration.minutes(10),
            "vpc": network.vpc,
            "vpc_subnets": network.database_subnets,
            "security_groups": [ec2.SecurityGroup(self, "Group", vpc=network.vpc, allow_all_outbound=False)],
            "port": 5432,
            "iam_authentication": True,
            "storage_encrypted": True,
            "parameters": {"rds.force_ssl": "1", "jit": "0"},
            "backup": rds.BackupProps(retention=backup_retention(config)),
            "deletion_protection": config.protects_cluster,
            "enable_data_api": config.database_access or None,
            "removal_policy": data_removal(config),
        }
        if config.snapshot:
            credentials = rds.SnapshotCredentials.from_generated_secret(OWNER)
            reason = "A restored cluster keeps its user name, and takes only a new password."
            Validations.of(self).acknowledge(Acknowledgment(id="CloudFormation-Validate::F3021", reason=reason))
            return rds.DatabaseClusterFromSnapshot(
                self, "Restored", snapshot_identifier=config.snapshot, snapshot_credentials=credentials, **options
            )
        return rds.DatabaseCluster(
            self,
            "Cluster",
            credentials=rds.Credentials.from_generated_secret(OWNER),
            default_database_name=NAME,
            **options,
        )

    def _proxy(self, network: Network) -> rds.DatabaseProxy:
        # IAM on both legs, so that the application's roles have no password at all.
        role = iam.Role(self, "ProxyRole", assumed_by=iam.ServicePrincipal("rds.amazonaws.com"))
        for user in GRANTS:
            self.cluster.grant_connect(role, user)
        proxy = rds.DatabaseProxy(
            self,
            "Proxy",
            proxy_target=rds.ProxyTarget.from_cluster(self.cluster),
            vpc=network.vpc,
            vpc_subnets=network.database_subnets,
            security_groups=[ec2.SecurityGroup(self, "ProxyGroup", vpc=network.vpc, allow_all_outbound=False)],
            default_auth_scheme=rds.DefaultAuthScheme.IAM_AUTH,
            role=role,
            require_tls=True,
            borrow_timeout=Duration.seconds(10),
        )
        proxy.connections.allow_from(network.functions, ec2.Port.POSTGRES)
        return proxy
