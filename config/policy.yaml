# Copy this, add any of vla_controller's parameters (docs/configuration.md), and pass it as policy_parameters.
/**:
  ros__parameters:
    device: auto
