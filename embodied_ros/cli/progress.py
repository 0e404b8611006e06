"""An instruction's progress and outcome, in the terminal and in its report."""

import argparse
import time
from pathlib import Path
from typing import Any

from rich.console import Console

from embodied_ros.errors import EmbodiedError
from embodied_ros.report.run import Decision, Run, write_report

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def add_instruction_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plan-only", action="store_true", help="plan, and move nothing")
    parser.add_argument("--report", type=Path, help="the HTML report; default: a new file under runs/")


def new_run(args: argparse.Namespace) -> Run:
    if not args.text.strip():
        raise EmbodiedError("the instruction is empty")
    return Run(args.text.encode(errors="replace").decode(), args.plan_only)


def show(decision: Decision) -> None:
    if decision.status == "failed":
        console.print(f"    {decision.message}", style="red")
    elif decision.status == "chosen":
        best = decision.options[0]
        console.print(f"  {decision.text:<36} say {best.say:.2f}  can {best.can:.2f}  combined {best.combined:.2f}")


def conclude(run: Run, report: Path | None) -> dict[str, Any]:
    if run.error_code:
        console.print(f"Ended with code {run.error_code}: {run.error_msg}", style="bold red")
    else:
        console.print(f"{'Planned' if run.plan_only else 'Carried out'} in {run.seconds:.0f} s.", style="bold green")
        if run.error_msg:
            console.print(run.error_msg, style="yellow")
    report = report or Path("runs") / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{time.time_ns() % 10**9 // 10**6:03}.html"
    result = {"error_code": run.error_code, "error_msg": run.error_msg, "steps": run.steps, "seconds": run.seconds}
    try:
        write_report(run, report)
    except OSError as error:  # What the robot did must still be told.
        console.print(f"The report could not be written: {error}", style="red")
        return result
    console.print(f"Report: {report.absolute()}")
    return result | {"report": str(report.absolute())}
