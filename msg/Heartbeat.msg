# The sender is alive. Send it ten times a second.
uint32 id   # On `heartbeat`, a lease. On `planner_heartbeat`, the `supervisor` of a skill goal.
