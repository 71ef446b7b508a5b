"""The roots that functions verify the database's certificate against."""

import ssl

from assetpilot.domain.errors import AssetPilotError
from assetpilot.infra.bundling import LAYERS

CA_BUNDLE = "certificates/rds-ca-bundle.pem"


def require_roots_for(region: str | None) -> None:
    """Or the deploy would fail only after the cluster had been made."""
    bundle = LAYERS / "core" / CA_BUNDLE
    if region and f"RDS {region} " not in str(ssl.create_default_context(cafile=bundle).get_ca_certs()):
        message = f"{bundle} has no root for {region}. Replace it with the certificate bundle that RDS publishes."
        raise AssetPilotError("invalid_setting", message)
