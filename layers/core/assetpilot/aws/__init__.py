"""What the Lambda functions are made of. Only this package knows that it runs in AWS."""
