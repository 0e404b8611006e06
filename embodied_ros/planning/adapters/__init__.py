"""The bundled adapters: weights, each with its card."""
