# Copy this, add any of the recorder's parameters (docs/configuration.md), and pass it as recorder_parameters.
/**:
  ros__parameters:
    fps: 5
