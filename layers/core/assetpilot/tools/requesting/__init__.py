"""What create_request and answer_request are made of."""
