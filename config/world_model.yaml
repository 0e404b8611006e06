# Copy this, add any of world_model's parameters (docs/configuration.md), and pass it as world_model_parameters.
/**:
  ros__parameters:
    device: auto
