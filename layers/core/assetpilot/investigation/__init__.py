"""From alerting nodes to ranked causes: the phases, and the jobs that run them."""
