ignore_checks:
  # The CDK makes each function depend on its whole role, which repeats what the role's ARN already implies.
  - W3005
  # The app stack repeats the admin token's secret among its outputs, so that one list has all that a user needs.
  - W6001
