"""What the deployment takes from AWS, and so what a region must offer."""

POSTGRES = "17.9"
WEB_ADAPTER = "753240598075:layer:LambdaAdapterLayerArm64:28"
