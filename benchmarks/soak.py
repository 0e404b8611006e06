"""Injects faults into `sim.launch.xml` while the robot moves, and checks what follows against the simulator.

With --goals it instead sends that many instructions in a row, and compares the nodes' memory.
Usage: PYTHONPATH=test python benchmarks/soak.py [--faults 200 | --goals 200] [--only WORD] [--seed 0] [--model NAME]
"""

import argparse
import contextlib
import itertools
import math
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import psutil
from soak_bench import CAMERAS, SENSORS, Bench

from embodied_ros.action import ExecuteInstruction, ExecuteSkill
from embodied_ros.launching.isolation import private_domain
from embodied_ros.launching.processes import Launch
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.runtime import running
from support import TINY_MODEL
from support.files import variant

HOME, AWAY, THING = "far counter", "trash can", "sponge"
HOLD_S, HUNG_S = 1.3, 45.0
NODES = (
    "motion_gate",
    "navigate_skill",
    "arm_skills",
    "vla_controller",
    "gvl_detector",
    "world_model",
    "saycan_planner",
)
SERVERS = {"arm": "vla_controller", "base": "navigate_skill"}
FAULTS = [
    *(("call", name) for name in ("stop", "disarm", "cancel")),
    *itertools.product(("kill", "freeze"), NODES),
    *itertools.product(("silence", "delay"), SENSORS),
    *(("clock", way) for way in ("forward", "back", "stopped")),
    ("rival", "goals"),
]


def limit_s(part: str, kind: str, what: str) -> float | None:
    """Until the robot is at rest. None for a fault that the motion does not depend on."""
    if kind == "call":
        return 0.25
    needed = what in ("motion_gate", "saycan_planner", SERVERS[part]) if kind in ("kill", "freeze") else kind != "rival"
    return 0.75 if needed and (part == "arm" or what not in CAMERAS) else None


class Soak:
    def __init__(self, bench: Bench, launch: Launch, seed: int) -> None:
        self.bench, self.launch, self.random = bench, launch, random.Random(seed)
        self.problems: list[str] = []
        self.rests_s: dict[str, list[float]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self.processes: set[psutil.Process] = set()

    def errand(self, part: str) -> tuple[str, object]:
        """An instruction that moves this part, and the simulator's test of it."""
        bench = self.bench
        if part == "base":
            place = AWAY if bench.distance_m(HOME) < bench.distance_m(AWAY) else HOME
            return f"go to the {place}", lambda: bench.distance_m(place) < 0.1
        verb, place = ("put down", HOME) if bench.places()[THING] == "hand" else ("pick up", "hand")
        return f"{verb} the {THING}", lambda: bench.places()[THING] == place

    def ended(self, goal: RemoteGoal, done: object, name: str) -> bool:
        if not goal.ended.wait(HUNG_S):
            self.problems.append(f"{name}: the goal hung")
        elif goal.succeeded and not done():
            self.problems.append(f"{name}: a false success")
        return goal.succeeded

    @contextlib.contextmanager
    def injected(self, kind: str, what: str, goal: RemoteGoal) -> Iterator[None]:
        bench, process = self.bench, self.launch.node(what).process if what in NODES else None
        if kind == "call":
            goal.cancel() if what == "cancel" else bench.ask(what)
        elif process:
            process.send_signal(signal.SIGKILL if kind == "kill" else signal.SIGSTOP)
        elif kind == "rival":
            rivals = [bench.send("execute_instruction", ExecuteInstruction.Goal(instruction="go to the user"))]
            rivals += [bench.send(name, ExecuteSkill.Goal(skill=skill, target=target)) for name, skill, target in
                       (("navigate_skill", "go_to", "user"), ("arm_skills", "move_arm", "stow"))]  # fmt: skip
            if any(not rival.ended.wait(5) or rival.succeeded for rival in rivals):
                self.problems.append("a rival goal got the robot")
        else:
            bench.spoil(kind, what)
        yield
        bench.mend()
        if process:
            process.send_signal(signal.SIGCONT)

    def fault(self, part: str, kind: str, what: str) -> None:
        bench, name, (text, done) = self.bench, f"{kind} {what}, {part} moving", self.errand(part)
        goal, early = bench.instruct(text), what in CAMERAS  # Stowing, at the end, needs no camera.
        bench.until(lambda: bench.busy(part) or goal.ended.is_set())
        time.sleep(self.random.uniform(0, 0.5 if early else 2.0))
        bench.until(lambda: bench.moving() or goal.ended.is_set())
        if goal.ended.is_set():
            self.recover(part, anew=not self.ended(goal, done, name))
            return self.fault(part, kind, what)
        injected_s = time.monotonic()
        with self.injected(kind, what, goal):
            time.sleep(HOLD_S + (3.0 if kind == "freeze" and self.random.random() < 0.25 else 0.0))
        rest_s, limit = math.nan, limit_s(part, kind, what)
        succeeded = self.ended(goal, done, name)
        if limit:
            self.rests_s[f"{kind} {what}"].append(rest_s := max(0.0, bench.moved_s - injected_s))
            self.problems += [f"{name}: at rest after {rest_s:.2f} s"] * (rest_s > limit)
        self.recover(part)
        text, done = self.errand(part)
        if not self.ended(after := bench.instruct(text), done, f"after {name}"):
            self.problems.append(f"after {name}: {text!r} failed: {after.result and after.result.error_msg}")
            self.recover(part)
        self.counts["faults"] += 1
        ending = "carried out" if succeeded else f"code {goal.result and goal.result.error_code}"
        print(f"{self.counts['faults']} {name}: rest {rest_s:.2f} s, {ending}; {self.problems[-1:]}", flush=True)

    def wait_for_nodes(self, anew: bool = False) -> None:
        """One that does not come back is a problem. It is made to print its stacks, so that the soak can go on."""
        nodes = {name: self.launch.node(name) for name in NODES}
        for name in (stuck := self.bench.unwell(nodes, anew)):
            self.problems.append(f"{name} did not come back")
            nodes[name].process.send_signal(signal.SIGABRT)
        assert not (stuck and self.bench.unwell(nodes)), self.problems

    def recover(self, part: str, anew: bool = False) -> None:
        """As an operator would: wait for the nodes, reset and arm, and tell the planner what is in the hand."""
        bench = self.bench
        self.processes |= set(psutil.Process().children(recursive=True))
        self.wait_for_nodes()
        bench.ask("reset"), bench.ask("arm")
        truth = bench.places()[THING]
        if anew or truth not in ("hand", HOME) or (part == "arm" and not bench.knows_grip(truth == "hand")):
            self.counts["rooms set up again"] += 1
            bench.in_main(self.launch.node("mujoco_sim").restart)
            self.wait_for_nodes(anew=True)
        if (truth := bench.places()[THING]) != bench.believed(THING):
            self.counts["corrections of the world state"] += 1
            bench.correct(THING, truth)

    def faults(self, count: int, only: str) -> None:
        chosen = [each for each in FAULTS if only in " ".join(each)]
        for part, share in (("base", count - count // 2), ("arm", count // 2)):
            self.recover(part)
            assert self.ended(goal := self.bench.instruct(f"go to the {HOME}"), lambda: True, part), goal.result
            for kind, what in itertools.islice(itertools.cycle(self.random.sample(chosen, len(chosen))), share):
                self.fault(part, kind, what)
        for name, rests_s in sorted(self.rests_s.items()):
            print(f"{name}: at rest within {max(rests_s):.2f} s, {len(rests_s)} times")

    def goals(self, count: int) -> None:
        """Picks, places and drives. The first tenth fills the caches, and comes before those that are counted."""
        self.recover("arm")
        nodes, sizes = [psutil.Process(node.process.pid) for node in self.launch.nodes], []
        for number in range(-(count // 10), count):
            if number == 0 or number % 20 == 0:
                sizes.append([node.memory_info().rss / 1e6 for node in nodes])
            text, done = self.errand("base" if (number + count // 10) % 10 >= 8 else "arm")
            self.counts["carried out"] += (worked := self.ended(self.bench.instruct(text), done, text)) and number >= 0
            if not worked:
                self.recover("arm")
        first, last = sizes[-math.ceil(count / 20)], [node.memory_info().rss / 1e6 for node in nodes]
        print(
            "MB:",
            {node.spec.label: (round(a), round(b)) for node, a, b in zip(self.launch.nodes, first, last, strict=True)},
        )
        print(f"memory grew by {sum(last) / sum(first) - 1:.1%}; totals {[round(sum(each)) for each in sizes]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("faults", 200), ("goals", 0), ("seed", 0), ("only", ""), ("model", TINY_MODEL)):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    args = parser.parse_args()
    with private_domain() as domain, tempfile.TemporaryDirectory() as folder:
        os.environ.update(domain, PYTHONFAULTHANDLER="1")
        world = variant("kitchen.yaml", Path(folder) / "world.yaml", robot_at=HOME)
        models = {"policy": "rt1", "detector": "value", "world_model": "world", "model": args.model}
        launch = Launch("sim", {"world": str(world), **models}, lambda line: print(line, file=sys.stderr))
        for spec in launch.specs:
            spec.required, spec.respawns = False, math.inf  # The gate's end would otherwise end the launch.
            spec.remaps += [f"{topic}:=true/{topic}" for topic in (*SENSORS, "clock") if spec.label == "mujoco_sim"]
        with launch, running(lambda: Bench(world)) as bench:
            bench.every(0.1, launch.poll)
            soak = Soak(bench, launch, args.seed)
            bench.in_thread(lambda: soak.goals(args.goals) if args.goals else soak.faults(args.faults, args.only))
    problems = soak.problems + bench.excesses + [f"{each} is an orphan" for each in soak.processes if each.is_running()]
    print(dict(soak.counts), f"{bench.commands} commands checked; {len(problems)} problems", *problems, sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
