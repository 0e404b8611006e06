"""The skills file, and the options that it gives in a room."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from embodied_ros.config import Name, Section, load_yaml
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.planning.state import WorldState

ANY = "*"
USER = "user"
POLICY_SERVER, CLASSICAL_SERVER = "vla_controller", "arm_skills"
MAX_SKILLS = 5000
MAX_OPTIONS = 100_000

Word = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
ServerName = Annotated[str, StringConstraints(max_length=200, pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")]


class Condition(Section):
    """What holds before a skill, or after it. `{object}` or `{place}` stands for the skill's target."""

    robot_at: Name | None = None
    """The robot is at this place. As a precondition, `"*"` is any known place."""
    near: Name | None = None
    """The robot is at the place of this object."""
    holding: Word | None = None
    """This object is in the hand. `""` is an empty hand; as a precondition, `"*"` is any object."""
    facts: dict[Name, bool] = Field(default={}, max_length=50)
    """Statements of your own that are true or false, such as `"{place} is clean": true`. All start false."""

    def holds(self, state: WorldState) -> bool:
        return (
            _matches(self.robot_at, state.robot_at)
            and _matches(self.holding, state.holding)
            and (self.near is None or (bool(state.robot_at) and (self.near, state.robot_at) in state.objects))
            and all((fact in state.facts) == value for fact, value in self.facts.items())
        )

    def words(self) -> list[str]:
        return list(filter(None, [self.robot_at, self.near, self.holding, *self.facts]))

    def bound(self, slot: str, target: str) -> Self:
        """With `target` written in for the placeholder `slot`."""
        named = {key: value.replace(slot, target) for key, value in self if isinstance(value, str)}
        facts = {fact.replace(slot, target): value for fact, value in self.facts.items()}
        return self.model_copy(update={**named, "facts": facts})


def _matches(wanted: str | None, actual: str) -> bool:
    return wanted is None or wanted == actual or (wanted == ANY and bool(actual))


@dataclass(frozen=True)
class Option:
    """A skill with its target: one thing that the planner can choose."""

    skill: str
    target: str = ""
    text: str = ""
    server: str = ""
    timeout_s: float = 0.0
    place: str = ""
    """Where it happens: the destination of a drive, otherwise the robot's place."""
    step_only: bool = False
    argument: str = ""
    judged: bool = field(default=False, compare=False)
    """The detector checks its outcome."""
    requires: Condition = field(default=Condition(), compare=False, repr=False)
    effects: Condition = field(default=Condition(), compare=False, repr=False)

    def destination(self, state: WorldState) -> str:
        if self.effects.near is not None:
            return state.place_of(self.effects.near)
        return self.effects.robot_at or state.robot_at

    def located(self, state: WorldState) -> Self:
        return replace(self, place=self.destination(state))

    def possible(self, state: WorldState) -> bool:
        """The preconditions hold, and an object to drive to has a known place."""
        return self.requires.holds(state) and (self.effects.near is None or bool(self.destination(state)))

    def applied(self, state: WorldState) -> WorldState:
        """The state once this has succeeded."""
        state = replace(state, robot_at=self.destination(state)).with_facts(self.effects.facts)
        return state if self.effects.holding is None else state.grasped(self.effects.holding)


DONE = Option("done", text="done")


class Skill(Section):
    """Something that a skill server can do."""

    server: ServerName
    """The name of its `ExecuteSkill` action."""
    text: Name
    """What the language model scores: a short command, with `{object}` or `{place}` where the target goes."""
    target: Literal["object", "place"] | None = None
    """The skill is offered once for each object, or for each place. Leave it out for a skill with no target."""
    only: tuple[Name, ...] | None = None
    """Offer it for these targets alone."""
    sends: Name | None = None
    """The `skill` field of the goal sent to the server, where that is not this entry's name."""
    argument: Name | None = None
    """The `target` field of that goal, for a skill with no target: such as a taught pose, with `sends: move_arm`."""
    timeout_s: Annotated[float, Field(gt=0, le=86_400)] = 60.0
    """The skill has failed if it takes longer."""
    step_only: bool = False
    """It is only ever a step towards something else, and never what an instruction asks for."""
    requires: Condition = Condition()
    """What must hold before it runs."""
    effects: Condition = Condition()
    """What holds once it has succeeded. What the hand lets go of stays at the robot's place."""

    judged: bool | None = None
    """The detector, if one is launched, checks it. Default: if it changes `holding`, has examples or is periodic."""
    examples: Annotated[tuple[Name, ...], Field(max_length=5)] = ()
    """Successes for the detector to compare with: videos, folders of pictures or datasets, relative to this file."""
    periodic: bool = False
    """It goes back and forth, as wiping does. The detector checks that it did so throughout."""

    def says(self, text: str) -> bool:
        """Whether `text` is that of one of its options."""
        return (
            re.fullmatch(".+".join(map(re.escape, self.text.split(self.slot) if self.slot else [self.text])), text)
            is not None
        )

    @property
    def slot(self) -> str:
        return f"{{{self.target}}}" if self.target else ""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        conditions = (self.requires, self.effects)
        for word in [self.text, *self.requires.words(), *self.effects.words()]:
            if stray := set(re.findall(r"\{[^{}]*\}", word)) - {self.slot}:
                raise ValueError(f"{min(stray)} in {word!r} does not match the skill's target ({self.target})")
        if self.slot not in self.text:
            raise ValueError(f"text must contain {self.slot}")
        if self.only is not None and not self.target:
            raise ValueError("only needs a target")
        if self.argument and self.target:
            raise ValueError("argument is for a skill with no target")
        if ANY in self.effects.words() or self.requires.near == ANY:
            raise ValueError('"*" is only for robot_at and holding under requires')
        if self.effects.near and self.effects.robot_at:
            raise ValueError("effects gives both near and robot_at; keep one")
        if any(each.robot_at == "{object}" or "{place}" in (each.near, each.holding) for each in conditions):
            raise ValueError("robot_at takes a place, and near and holding take an object")
        return self

    def options(self, name: str, targets: tuple[str, ...]) -> list[Option]:
        plain = Option(self.sends or name, "", self.text, self.server, self.timeout_s, step_only=self.step_only)
        usually = self.effects.holding is not None or bool(self.examples) or self.periodic
        plain = replace(plain, judged=usually if self.judged is None else self.judged)
        if not self.target:
            return [replace(plain, argument=self.argument or "", requires=self.requires, effects=self.effects)]
        return [
            replace(
                plain,
                target=target,
                text=self.text.replace(self.slot, target),
                requires=self.requires.bound(self.slot, target),
                effects=self.effects.bound(self.slot, target),
            )
            for target in targets
            if self.only is None or target in self.only
        ]


class SkillsFile(Section):
    """All that the robot can do."""

    skills: Annotated[dict[Name, Skill], Field(min_length=1, max_length=MAX_SKILLS)]
    """By name."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        named: dict[str, str] = {}
        for name, skill in self.skills.items():
            if DONE.skill in (skill.sends or name, skill.text):
                raise ValueError(f"skills.{name}: 'done' is the planner's own word for the end of a plan")
            if named.setdefault(skill.text, name) != name:
                raise ValueError(f"{name!r} and {named[skill.text]!r} have the same text")
        return self

    @property
    def servers(self) -> set[str]:
        return {skill.server for skill in self.skills.values()}

    def with_policy_on(self, server: str) -> Self:
        """With `server` in place of POLICY_SERVER."""
        moved = {
            name: skill.model_copy(update={"server": server})
            for name, skill in self.skills.items()
            if skill.server == POLICY_SERVER
        }
        return self.model_copy(update={"skills": self.skills | moved})

    def options(self, state: WorldState) -> list[Option]:
        """Every skill with each of its targets in this room."""
        targets = {"object": state.names, "place": state.places, None: ()}
        options: list[Option] = []
        for name, skill in self.skills.items():
            options += skill.options(name, targets[skill.target])
            if len(options) > MAX_OPTIONS:
                raise ConfigError(f"the skills and their targets give more than the limit of {MAX_OPTIONS:,} options")
        return options

    def check(self, state: WorldState) -> None:
        """Raise if a condition names a place or object that the room lacks."""
        names = state.names
        for name, skill in self.skills.items():
            for each in (skill.requires, skill.effects):
                uses = [("place", each.robot_at, state.places), ("object", each.near, names)]
                for kind, word, known in [*uses, ("object", each.holding, names)]:
                    if word and word != ANY and "{" not in word and word not in known:
                        raise ConfigError(f"skills.{name}: {unknown(kind, word, known)}")


def load_skills(path: Path | str) -> SkillsFile:
    return load_yaml(path, SkillsFile)
