# Copy this, add any of gvl_detector's parameters (docs/configuration.md), and pass it as detector_parameters.
/**:
  ros__parameters:
    device: auto
