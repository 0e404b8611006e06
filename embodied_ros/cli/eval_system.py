"""`embodied-ros eval system`."""

import argparse
from collections import Counter
from typing import Any

from embodied_ros.cli.options import count, seed
from embodied_ros.cli.simulated import Simulated, add_graph, simulated
from embodied_ros.config import load_yaml
from embodied_ros.description.world import World
from embodied_ros.files import bundled
from embodied_ros.report.run import Decision, Run
from embodied_ros.sim.errands import Case, Errands, Places, case_of
from embodied_ros.sim.scene import locate

_WHILE_RESTARTING = ("use_sim_time", "last arrived", "has no subscriber")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--episodes", type=count, default=10, help="each runs in real time; default: %(default)s")
    parser.add_argument("--seed", type=seed, default=0, help="of the first instruction and its room")
    parser.add_argument("--errands", default=bundled("errands.yaml"), metavar="FILE", help="the instructions")
    add_graph(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    errands, world = load_yaml(args.errands, Errands), load_yaml(args.world, World)
    cases = {each: case_of(errands, world, each) for each in range(args.seed, args.seed + args.episodes)}
    with simulated(args, "sim", quiet=_WHILE_RESTARTING) as graph:
        outcomes = [_attempt(graph, each, case) for each, case in cases.items()]
    failures = [each for each in outcomes if each["cause"]]
    false = sum(not each["error_code"] for each in failures)
    causes = dict(Counter(each["cause"] for each in failures))
    print(f"{len(outcomes) - len(failures)} of {len(outcomes)} carried out, {false} wrongly reported as done; {causes}")
    several = [not each["cause"] for each in outcomes if each["objects"] > 1]
    return {
        "episodes": len(outcomes),
        "success_rate": 1 - len(failures) / len(outcomes),
        "false_success_rate": false / len(outcomes),
        "several_objects_rate": sum(several) / len(several) if several else None,
        "causes": causes,
        "failures": failures,
    }


def _attempt(graph: Simulated, number: int, case: Case) -> dict[str, Any]:
    """In a new room. It counts if it ends without an error, and the simulator agrees."""
    (file := graph.launch.log_directory / "room.yaml").write_text(case.world.model_dump_json())
    graph.launch.node("mujoco_sim").restart(world=str(file), seed=number)
    graph.wait()
    graph.client.believe(case.world)
    attempt, steps = Run(case.errand.say), list[tuple[Decision, Places]]()

    def places() -> Places:
        return locate(case.world, graph.client.object_positions())

    def on_change(decision: Decision) -> None:
        if decision.status != "chosen":
            steps.append((decision, places()))

    graph.client.carry_out(attempt, on_change, graph.watch)
    if graph.client.closing.is_set():
        raise KeyboardInterrupt
    cause = None if case.done(places()) and not attempt.error_code else case.blame(steps)
    moved = {name: place for name, place in places().items() if place != case.world.objects[name].at}
    ending = f"FAILED ({cause}) {attempt.error_msg or 'but reported as done'}; moved: {moved}" if cause else "done"
    print(f"seed {number}, {attempt.instruction!r}, {attempt.seconds:.0f} s: {ending}", flush=True)
    return {
        "seed": number,
        "instruction": attempt.instruction,
        "objects": len(case.errand.moves),
        "cause": cause,
        "error_code": attempt.error_code,
        "error_msg": attempt.error_msg,
        "steps": attempt.steps,
        "moved": moved,
    }
