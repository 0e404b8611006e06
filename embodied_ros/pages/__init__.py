"""Pages for a browser, on Viser."""
