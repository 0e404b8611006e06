"""Made-up rooms, and the vocabulary that they are drawn from."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from embodied_ros.config import Section, load_yaml
from embodied_ros.planning.skills import USER, Skill, SkillsFile
from embodied_ros.planning.state import WorldState


class Thing(Section):
    tags: str = ""
    aka: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    when: str = ""

    def fits(self, need: str) -> bool:
        tags = self.tags.split()
        return all(tag[1:] not in tags if tag.startswith("-") else tag in tags for tag in need.split())


class Need(Section):
    kinds: tuple[str, ...]
    hints: tuple[str, ...] = ()
    plural: str = ""


class Things(Section):
    things: dict[str, dict[str, Thing]]
    needs: dict[str, Need]
    places: dict[str, tuple[str, ...]]
    bins: tuple[str, ...]

    @property
    def by_name(self) -> dict[str, Thing]:
        return {name: thing for theme in self.things.values() for name, thing in theme.items()}


class Phrases(Section):
    requests: dict[str, tuple[str, ...]]
    chat: tuple[str, ...]
    absent_things: tuple[str, ...]
    absent_places: tuple[str, ...]
    skills: dict[str, tuple[str, ...]]
    frames: tuple[str, ...]
    leads: tuple[str, ...]
    joins: tuple[str, ...]
    follow_ups: tuple[str, ...]
    asides: tuple[str, ...]


@cache
def vocabulary() -> tuple[Things, Phrases]:
    folder = Path(__file__).parent
    return load_yaml(folder / "things.yaml", Things), load_yaml(folder / "phrases.yaml", Phrases)


@dataclass(frozen=True)
class Room:
    state: WorldState
    skills: SkillsFile
    bin: str
    """Empty if the room has none."""


def make_room(random: Random, built_in: SkillsFile) -> Room:
    things, phrases = vocabulary()
    themes = random.sample(list(things.things), random.randint(1, 3))
    pool = list(dict.fromkeys(name for theme in themes for name in things.things[theme]))
    names = random.sample(pool, min(len(pool), random.choice([3, 7, 10, 12, 14, 15, 16, 18])))
    if random.random() < 0.55:  # Many things of one kind, so that their qualities must tell them apart.
        alike = [name for theme in ("food", "drinks") for name in random.sample(list(things.things[theme]), 6)]
        names = list(dict.fromkeys(alike + names[:4]))
        random.shuffle(names)
    names += random.choices(names, k=random.choice([0, 0, 1, 2]))
    surfaces = random.sample(list(things.places), random.randint(2, 5))
    waste = random.choice(things.bins) if random.random() < 0.9 else ""
    places = [*surfaces, *filter(None, [waste]), USER]
    if random.random() < 0.5:
        random.shuffle(places)
    objects = tuple((name, USER if random.random() < 0.04 else random.choice(surfaces)) for name in names)
    robot_at = random.choice([USER, USER, random.choice(places), random.choice([*surfaces, ""])])
    state = WorldState(robot_at=robot_at, objects=objects, places=tuple(places))
    if random.random() < 0.25:
        state = state.grasped(random.choice(names))
    added = random.sample(list(phrases.skills), random.choice([0, 0, 0, 0, 1, 2, 3]))
    skills = built_in.skills | {text: _skill(text) for text in added}
    return Room(state, SkillsFile(skills=skills), waste)


def _skill(text: str) -> Skill:
    target = next((kind for kind in ("object", "place") if f"{{{kind}}}" in text), None)
    return Skill.model_validate({"server": "added", "text": text, "target": target})
