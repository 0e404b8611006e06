"""The training loop. A batch depends on the seed and the step alone, not on resuming or on the processes."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import send_to_device
from tqdm import tqdm

from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.hardware import choose_device, has_bfloat16, keep_freed_memory
from embodied_ros.training.checkpoint import Run
from embodied_ros.training.progress import Progress

VALIDATION_BATCHES = 4
_DECAY_SHARE = 0.6
"""The learning rate falls to zero over this last share of the steps."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    """Over all processes."""
    rate: float
    seed: int = 0
    save_every: int = 250
    device: str = "auto"
    float32: bool = False


@dataclass(frozen=True)
class Group:
    parameters: Sequence[torch.Tensor]
    rate_share: float = 1.0
    fresh: bool = True
    """Matrices that start from nothing are trained by Muon, which needs fewer steps; all else by AdamW."""


class Job(Protocol):
    """One model and its data."""

    @property
    def model(self) -> torch.nn.Module:
        """Called with a batch, it gives named losses that are summed. Each is a mean over the batch's examples."""

    @property
    def data(self) -> str:
        """What it learns from, for the card. A run resumes only if this and `settings` are as they were."""

    @property
    def settings(self) -> Any: ...

    def groups(self) -> Sequence[Group]: ...

    def batch(self, shared: np.random.Generator, examples: Sequence[np.random.Generator], validation: bool) -> Any:
        """One example from each generator. Choices for the whole batch come from `shared`."""

    def save(self, folder: Path, run: Run) -> None: ...


class _Batches(torch.utils.data.Dataset):
    def __init__(self, job: Job, schedule: Schedule, rows: range, validation: bool) -> None:
        self._job, self._key, self._rows, self._validation = job, [schedule.seed, validation], rows, validation

    def __getitem__(self, step: int) -> Any:
        shared, *examples = (np.random.default_rng([*self._key, step, row + 1]) for row in (-1, *self._rows))
        return self._job.batch(shared, examples, self._validation)


def train(build: Callable[[], Job], schedule: Schedule, folder: Path, command: str) -> Run:
    """Train into `folder`, going on from where an earlier run there was cut off."""
    device = choose_device(schedule.device)
    sharing = DistributedDataParallelKwargs(find_unused_parameters=True)
    AcceleratorState._reset_state(
        reset_partial_state=True
    )  # Accelerate would hold a second run to the first's options.
    precision = "bf16" if has_bfloat16(device) and not schedule.float32 else "no"
    accelerator = Accelerator(cpu=device.type == "cpu", mixed_precision=precision, kwargs_handlers=[sharing])
    if schedule.batch % accelerator.num_processes:
        raise ConfigError(f"a batch of {schedule.batch} cannot be shared by {accelerator.num_processes} processes")
    keep_freed_memory()
    torch.manual_seed(schedule.seed)
    job = build()
    job.model.to(accelerator.device)
    optimizers = _optimizers(job.groups(), schedule.rate)
    identity = asdict(schedule) | {"data": job.data, "model": str(job.settings), "save_every": 0, "device": ""}
    progress = Progress(folder, identity, job.model, optimizers)
    model, cpu_s = accelerator.prepare(job.model), progress.cpu_s - time.process_time()
    rows = range(accelerator.process_index, schedule.batch, accelerator.num_processes)
    steps = range(progress.step, schedule.steps)
    loader = torch.utils.data.DataLoader(
        _Batches(job, schedule, rows, False), None, sampler=steps, num_workers=0 if device.type == "cpu" else 8
    )
    checks = _Batches(job, schedule, rows, True)

    def mean(losses: Iterable[dict[str, torch.Tensor]]) -> dict[str, float]:
        columns = defaultdict(list)
        for each in losses:
            for name, loss in each.items():
                columns[name].append(loss)
        return {name: accelerator.reduce(torch.stack(each).mean(), "mean").item() for name, each in columns.items()}

    def conclude(step: int, recent: list[dict[str, torch.Tensor]]) -> Run:
        with torch.no_grad():
            found = mean(model(send_to_device(checks[i], accelerator.device)) for i in range(VALIDATION_BATCHES))
        trained, total_s = mean(recent), round(cpu_s + time.process_time())
        if not all(map(math.isfinite, [*trained.values(), *found.values()])):
            raise EmbodiedError(f"the loss is no longer finite at step {step}; lower the learning rate")
        validation = {name: round(loss, 4) for name, loss in found.items()}
        run = Run(command=command, seed=schedule.seed, data=job.data, steps=step, cpu_s=total_s, validation=validation)
        if accelerator.is_main_process:
            progress.save(step, total_s, trained, found)
            job.save(folder, run)
        return run

    recent: list[dict[str, torch.Tensor]] = []
    hidden = None if accelerator.is_main_process else True
    with tqdm(loader, initial=progress.step, total=schedule.steps, unit="step", disable=hidden) as bar:
        for step, batch in enumerate(bar, progress.step):
            losses = model(send_to_device(batch, accelerator.device))
            accelerator.backward(sum(losses.values()))
            accelerator.clip_grad_norm_([each for each in model.parameters() if each.requires_grad], 1.0)
            warm, cool = (step + 1) / min(50, 1 + schedule.steps // 20), (1 - step / schedule.steps) / _DECAY_SHARE
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = group["peak"] * min(warm, 1, cool)
                optimizer.step()
                optimizer.zero_grad()
            recent.append({name: loss.detach() for name, loss in losses.items()})
            if (step + 1) % schedule.save_every == 0 and step + 1 < schedule.steps:
                bar.set_postfix(conclude(step + 1, recent).validation)
                recent = []
    run = conclude(schedule.steps, recent)
    accelerator.wait_for_everyone()  # Every process may now read the checkpoint.
    accelerator.end_training()
    return run


def _optimizers(groups: Sequence[Group], rate: float) -> list[torch.optim.Optimizer]:
    muon: list[dict[str, Any]] = []
    adam: list[dict[str, Any]] = []
    for group in groups:
        matrices = [each for each in group.parameters if group.fresh and each.dim() == 2 and min(each.shape) >= 16]
        others = [each for each in group.parameters if not any(each is matrix for matrix in matrices)]
        for chosen, parameters in ((muon, matrices), (adam, others)):
            chosen += [{"params": parameters, "peak": rate * group.rate_share}] if parameters else []
    optimizers: list[torch.optim.Optimizer] = []
    if muon:
        optimizers.append(torch.optim.Muon(muon, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"))
    if adam:
        optimizers.append(torch.optim.AdamW(adam, betas=(0.9, 0.98), weight_decay=0.0, fused=True))
    return optimizers
