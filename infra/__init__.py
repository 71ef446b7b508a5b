"""The AWS deployment, as CDK constructs."""
