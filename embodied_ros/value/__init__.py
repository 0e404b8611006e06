"""Progress values and verdicts: GVL, a tuned value model, and values from examples."""
