"""SayCan: a language model says which skill is useful, and affordances say which is possible."""
