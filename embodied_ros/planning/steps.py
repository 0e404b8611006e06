"""How a step is written in JSON."""


def step_json(skill: str, target: str) -> list[str]:
    """`["find", "apple"]`; just `["place"]` for putting down what is held, and for a skill with no target."""
    return [skill, target] if target and skill != "place" else [skill]
