"""Instructions for a made-up room, each with the goals that it comes to."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from embodied_ros.planning.goals import Move
from embodied_ros.planning.skills import USER
from embodied_ros.planning.tuning.rooms import Room, vocabulary

NOTHING = "do nothing"
COMMANDS = {"fetch", "fetch_from", "move", "move_from", "beside", "discard", "pick", "find", "go", "come", "tour"}
COMMANDS |= {"release", "swap", "clear"}
COUNTS = {2: ["two", "2", "a couple of"], 3: ["three", "3"]}


@dataclass(frozen=True)
class Task:
    instruction: str
    goals: list[str]
    """An object or place that the room lacks is named all the same: the planner then refuses."""
    command: bool = True
    """The instruction is a bare imperative, so it can be framed or joined to another."""
    rivals: tuple[tuple[str, str], ...] = ()
    """Pairs of an object in the goals and another that would do as well."""


class TaskWriter:
    """A method raises IndexError where the room has nothing that suits it."""

    def __init__(self, random: Random, room: Room) -> None:
        self.random, self.room, self.state = random, room, room.state
        self.words, self.phrases = vocabulary()
        self.things = self.words.by_name
        self.used: set[str] = set()
        self.rivals: list[tuple[str, str]] = []

    def task(self) -> Task:
        added = any(text in self.room.skills.skills for text in self.phrases.skills)
        weights: dict[Callable[[], Task], float] = {
            self.fetch: 7, self.hinted: 20, self.remarked: 8, self.described: 34, self.move: 7, self.discard: 5,
            self.handle: 5, self.go: 3, self.contrast: 8, self.several: 6, self.counted: 5, self.whole_place: 1,
            self.compound: 11, self.absent: 11, self.pointless: 7, self.held: 45 if self.state.holding else 0,
            self.held_and_more: 15 if self.state.holding else 0,
            self.added_skill: 18 if added else 1,
        }  # fmt: skip
        method = self.random.choices(list(weights), list(weights.values()))[0]
        for _ in range(10):
            self.used, self.rivals = set(), []
            with suppress(IndexError):
                return self._dressed(method())
        return self.task()

    def fetch(self) -> Task:
        name, said = self._thing()
        return self._say(self._any("fetch", "fetch", "wish", "fetch_from"), [Move(name, USER).text], name, x=said)

    def described(self) -> Task:
        name, said = self._described()
        return self._say(self._any("fetch", "fetch", "wish"), [Move(name, USER).text], x=said)

    def hinted(self) -> Task:
        need = self._any(*(need for need, ways in self.words.needs.items() if ways.hints and self._fitting(need)))
        ways, goals = self.words.needs[need], [Move(self._one_of(self._fitting(need)), USER).text]
        asked = self._say(self._any("fetch", "wish"), goals, x=self._any(*ways.kinds)).instruction
        after = f" {asked[0].upper()}{asked[1:]}" if self.random.random() < 0.3 else self._any(*self.phrases.follow_ups)
        return Task(self._any(*ways.hints) + after, goals, command=False)

    def remarked(self) -> Task:
        name = self._take([name for name in self._fitting("") if self.things[name].when])
        remark = f"{self.things[name].when}.{self._any(*self.phrases.follow_ups)}"
        return Task(remark, [Move(name, USER).text], command=False)

    def move(self) -> Task:
        name, said = self._mention()
        if self.random.random() < 0.08:
            other, other_said = self._thing()
            return self._say("beside", [Move(name, self._source(other)).text], x=said, y=other_said)
        place, place_said = self._place(self.state.place_of(name))
        kind = self._any("move", "move", "move", "move", "move_from", "move_said")
        return self._say(kind, [Move(name, place).text], name, x=said, p=place_said)

    def discard(self) -> Task:
        name, said = self._thing()
        goal = Move(name, self.room.bin or "trash").text
        return self._say(self._any("discard", "discard", "discard_said"), [goal], name, x=said)

    def handle(self) -> Task:
        name, said = self._mention()
        kind, verb = self.random.choice([("pick", "pick up"), ("pick", "pick up"), ("find", "find")])
        return self._say(kind, [f"{verb} the {name}"], name, x=said)

    def go(self) -> Task:
        place, said = self._place()
        other, other_said = self._place(place)
        goals = {"go": [place], "come": [USER], "tour": [place, other]}
        kind = self._any("go", "go", "go", "go", "come", "tour", "tour")
        return self._say(kind, [f"go to the {stop}" for stop in goals[kind]], p=said, q=other_said)

    def held(self) -> Task:
        name = self.state.holding
        self.used.add(name)
        said = self._any("it", "that", "what you're holding", *[self._called(name)] * 4)
        place, place_said = self._place()
        goals = {"release": f"put down the {name}", "fetch": Move(name, USER).text, "move": Move(name, place).text}
        goals["discard"] = Move(name, self.room.bin or "trash").text
        kind = self._any("release", "move", *goals)
        return self._say(kind, [goals[kind]], x=said, p=place_said)

    def contrast(self) -> Task:
        (other, other_said), kind = self._thing(), self._any("instead", "instead", "afterwards", "about", "another")
        name, said = self._mention(0.6) if kind in ("instead", "afterwards") else self._thing()
        if self.random.random() < 0.06 and self._source(name) != self._source(other):
            goals = [Move(name, self._source(other)).text, Move(other, self._source(name)).text]
            return self._say("swap", goals, x=said, y=other_said)
        return self._say(kind, [Move(name, USER).text], x=said, y=other_said, n=said.partition(" ")[2])

    def several(self) -> Task:
        names, saids = zip(*(self._mention(0.4) for _ in range(self.random.choice([2, 2, 2, 3, 3, 4]))), strict=True)
        return self._deliver(list(names), f"{', '.join(saids[:-1])}{self._any(' and ', ' and ', ', and ')}{saids[-1]}")

    def counted(self) -> Task:
        repeated = [name for name in self.state.names if self.state.copies(name) > 1]
        if repeated and self.random.random() < 0.5:
            name = self._take(repeated)
            number = self.random.randint(2, min(3, self.state.copies(name)))
            return self._deliver([name] * number, f"{self._any(*COUNTS[number])} {name.removesuffix('s')}s")
        need = self._any(*(need for need, ways in self.words.needs.items() if ways.plural and self._fitting(need)[1:]))
        fitting, plural = self._fitting(need), self.words.needs[need].plural
        if len(fitting) <= 4 and self.random.random() < 0.4:
            names = [name for name, _ in self.state.objects if name in fitting]
            return self._deliver(names, f"{self._any('all the', 'all of the', 'every one of the')} {plural}")
        number = self.random.randint(2, min(3, len(fitting)))
        said = f"{self._any(*COUNTS[number])} {self._any('', '', 'different ', 'kinds of ')}{plural}"
        return self._deliver(self.random.sample(fitting, number), said)

    def whole_place(self) -> Task:
        source, source_said = self._place()
        place, place_said = self._place(source)
        names = [name for name, at in self.state.objects if at == source]
        if not 1 <= len(names) <= 4:
            raise IndexError
        kind, place = self.random.choice([("clear", place), ("clear_away", self.room.bin or "trash")])
        return self._say(kind, [Move(name, place).text for name in names], s=source_said, p=place_said)

    def held_and_more(self) -> Task:
        return self.compound(self.held)

    def compound(self, first: Callable[[], Task] | None = None) -> Task:
        methods = [self.fetch, self.described, self.described, self.move, self.move, self.discard, self.discard]
        first = first or self.random.choice(methods)
        rest = self.random.choices([*methods, self.go], k=self.random.choice([1, 1, 1, 2]))
        parts = [method() for method in (first, *rest)]
        text = parts[0].instruction
        for part in parts[1:]:
            text = text.rstrip("?") + (self._any(*self.phrases.joins) if part.command else ". ") + part.instruction
        lead = self._any(*self.phrases.leads) if self.random.random() < 0.25 else ""
        return Task(lead + text, [goal for part in parts for goal in part.goals], parts[0].command and not lead)

    def absent(self) -> Task:
        if self.random.random() < 0.2:
            place = self._any(*self.phrases.absent_places)
            name, said = self._thing()
            kind, goal = self.random.choice([("move", Move(name, place).text), ("go", f"go to the {place}")])
            return self._say(kind, [goal], x=said, p=f"the {place}")
        if self.random.random() < 0.12:
            tags = {tag for name in self.state.names for tag in self.things[name].tags.split()}
            need = self._any(*(need for need in self.words.needs if need.split()[0] not in tags))
            name = self._any(*(name for name, thing in self.things.items() if thing.fits(need)))
            return self._say("fetch", [Move(name, USER).text], x=self._any(*self.words.needs[need].kinds))
        themes = [theme for theme in self.words.things.values() if not theme.keys().isdisjoint(self.state.names)]
        name = self._any(*(self.phrases.absent_things if self.random.random() < 0.3 else self.random.choice(themes)))
        if name in self.state.names:
            raise IndexError
        said = self._article(name)
        if self.random.random() < 0.2:
            other, other_said = self._thing()
            return self._deliver([other, name], f"{other_said} and {said}")
        if self.random.random() < 0.15:
            return self._say("pick", [f"pick up the {name}"], x=said)
        return self._deliver([name], said)

    def pointless(self) -> Task:
        if self.random.random() < 0.5:
            return Task(self._any(*self.phrases.chat), [NOTHING], command=False)
        task = self._say("nothing", [NOTHING], x=self._thing()[1], p=self._place()[1])
        return Task(task.instruction, task.goals, not task.instruction.startswith(("do", "never", "how", "wh")))

    def added_skill(self) -> Task:
        present = [text for text in self.phrases.skills if text in self.room.skills.skills]
        text = self._any(*(present if present and self.random.random() < 0.85 else self.phrases.skills))
        (name, said), (place, place_said) = self._thing(), self._place()
        goal = text.format(object=name, place=place) if text in present else NOTHING
        return Task(self._any(*self.phrases.skills[text]).format(x=said, p=place_said), [goal])

    def _deliver(self, names: list[str], said: str) -> Task:
        place, place_said = self._place()
        destinations = {"fetch": USER, "wish": USER, "move": place, "discard": self.room.bin or "trash"}
        if len(names) > 1:
            destinations |= {"them_fetched": USER, "them_moved": place, "them_away": destinations["discard"]}
        kind = self._any("fetch", "fetch", "fetch", "move", *destinations)
        return self._say(kind, [Move(name, destinations[kind]).text for name in names], x=said, p=place_said)

    def _say(self, kind: str, goals: list[str], about: str = "", **slots: str) -> Task:
        if source := self.state.place_of(about):
            slots["s"] = "my side" if source == USER else f"the {source}"
        template = self._any(*(each for each in self.phrases.requests[kind] if "s" in slots or "{s}" not in each))
        statement = kind not in COMMANDS
        return Task(template.format(**slots), goals, not statement and not template.startswith(("I ", "there")))

    def _dressed(self, task: Task) -> Task:
        text = self._any(*self.phrases.frames).format(task.instruction) if task.command else task.instruction
        aside = self.random.random() < 0.12
        if aside or self.random.random() < 0.6:
            text = text[0].upper() + text[1:]
        rivals = tuple(pair for pair in self.rivals if pair[1] not in self.used)
        return Task(f"{self._any(*self.phrases.asides)} {text}" if aside else text, task.goals, False, rivals)

    def _mention(self, described: float = 0.2) -> tuple[str, str]:
        return self._described() if self.random.random() < described else self._thing()

    def _thing(self) -> tuple[str, str]:
        name = self._take([name for name, _ in self.state.objects])
        return name, self._called(name)

    def _called(self, name: str) -> str:
        """By its name, another name, or a word of its name that nothing else in the room shares."""
        others = " ".join(other for other in self.state.names if other != name).split()
        words = name.split()
        short = [" ".join(words[:-1])] if words[-1] in ("can", "bottle", "bag", "tube", "carton", "box") else words[-1:]
        ways = [way for way in [*self.things[name].aka, *short] if way not in others and way != "can"]
        said = self._any(*ways) if ways and self.random.random() < 0.45 else name
        return self._article(said.title() if self.random.random() < 0.06 else said)

    def _article(self, noun: str) -> str:
        indefinite = "some" if noun.endswith("s") else "an" if noun[0].lower() in "aeiou" else "a"
        return f"{self._any('the', 'the', 'the', 'my', indefinite, indefinite)} {noun}"

    def _described(self) -> tuple[str, str]:
        useful = [name for name in self.state.names if self.things[name].uses]
        if useful and self.random.random() < 0.25:
            name = self._take(useful)
            return name, f"something {self._any(*self.things[name].uses)}"
        needs = [need for need in self.words.needs if self._fitting(need)]
        need = self._any(*needs, *(need for need in needs if len(self._fitting(need)) <= 2))
        fitting, said = self._fitting(need), self._any(*self.words.needs[need].kinds)
        if self.random.random() < 0.06:
            source = self._source(self._any(*fitting))
            fitting, said = (
                [name for name in fitting if self.state.place_of(name) == source],
                f"{said} from the {source}",
            )
        return self._one_of(fitting), said

    def _one_of(self, names: list[str]) -> str:
        name = self._take(names)
        self.rivals += [(name, other) for other in names]
        return name

    def _fitting(self, need: str) -> list[str]:
        spare = [name for name in self.state.names if name not in self.used and self.state.place_of(name) != USER]
        return [name for name in spare if self.things[name].fits(need)]

    def _take(self, names: list[str]) -> str:
        name = self._any(*(name for name in names if name not in self.used))
        self.used.add(name)
        return name

    def _source(self, name: str) -> str:
        return self._any(*filter(None, [self.state.place_of(name)]))

    def _place(self, besides: str = "") -> tuple[str, str]:
        place = self._any(*(place for place in self.state.places if place not in (USER, besides)))
        said = self._any(place, place, *self.words.places.get(place, ["trash"]))
        return place, said if said[0].isupper() or said[-1].isdigit() else f"the {said}"

    def _any(self, *choices: str) -> str:
        return self.random.choice(choices)
