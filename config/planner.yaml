# Copy this, add any of saycan_planner's parameters (docs/configuration.md), and pass it as planner_parameters.
/**:
  ros__parameters:
    # The planner's deadlines run on a steady clock, so it has no use for /clock.
    use_sim_time: false
