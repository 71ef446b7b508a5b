"""The deployment to AWS. `deployment.AssetPilot` is the whole of it as a construct.

Import it as `assetpilot.infra`. A wheel has a copy there, and a checkout has a link.
"""
