"""What a run keeps beside its checkpoint: the state to resume from, and its loss curves."""

import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from embodied_ros.errors import ConfigError
from embodied_ros.files import write_atomically
from embodied_ros.training.checkpoint import CARD, learned_state

RESUME, LOSSES, CURVES = "resume.state", "losses.json", "losses.png"


def require_usable(folder: Path) -> None:
    if (folder / CARD).exists() and not (folder / RESUME).exists():
        raise ConfigError(f"{folder} already holds a checkpoint; train into another folder, with --from to go on")


class Progress:
    """Restores the model and the optimisers if `folder` holds a run with the same `identity`."""

    def __init__(
        self,
        folder: Path,
        identity: Mapping[str, Any],
        model: torch.nn.Module,
        optimizers: Sequence[torch.optim.Optimizer],
    ) -> None:
        self.step = self.cpu_s = 0
        self._folder, self._identity, self._model, self._optimizers = folder, identity, model, optimizers
        self._losses: list[dict[str, Any]] = []
        require_usable(folder)
        if (folder / RESUME).exists():
            self._restore(folder / RESUME)

    def save(self, step: int, cpu_s: int, training: Mapping[str, float], validation: Mapping[str, float]) -> None:
        if training:
            self._losses.append({"step": step, "training": training, "validation": validation})
        tensors = {f"model/{key}": each for key, each in learned_state(self._model).items()}
        for number, optimizer in enumerate(self._optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": each for name, each in state.items()}
        notes = {"identity": self._identity, "step": step, "cpu_s": cpu_s, "losses": self._losses}
        tensors = {key: each.detach().cpu().contiguous() for key, each in tensors.items()}
        write_atomically(self._folder / RESUME, safetensors.torch.save(tensors, {"notes": json.dumps(notes)}))
        write_atomically(self._folder / LOSSES, json.dumps(self._losses))
        if self._losses:
            write_atomically(self._folder / CURVES, self._curves())

    def _restore(self, path: Path) -> None:
        try:
            with safetensors.safe_open(path, "pt") as file:
                notes = json.loads(file.metadata()["notes"])
            tensors = safetensors.torch.load_file(path)
        except (safetensors.SafetensorError, OSError, KeyError, TypeError) as error:
            raise ConfigError(f"{path}: cannot be resumed from: {error}") from None
        if changed := [key for key, value in self._identity.items() if notes["identity"].get(key) != value]:
            raise ConfigError(
                f"{self._folder} holds a run with other {', '.join(changed)}; repeat its command to resume it, "
                "or train into another folder"
            )
        self.step, self.cpu_s, self._losses = notes["step"], notes["cpu_s"], notes["losses"]
        states = [optimizer.state_dict() for optimizer in self._optimizers]
        weights = {key.removeprefix("model/"): tensors.pop(key) for key in list(tensors) if key.startswith("model/")}
        self._model.load_state_dict(weights, strict=False)
        for key, tensor in tensors.items():
            number, index, name = key.split("/")
            states[int(number)]["state"].setdefault(int(index), {})[name] = tensor
        for optimizer, state in zip(self._optimizers, states, strict=True):
            optimizer.load_state_dict(state)

    def _curves(self) -> bytes:
        from matplotlib.figure import Figure  # Nodes load this module too, and draw nothing.

        figure = Figure(figsize=(8, 4.5))
        axes = figure.subplots()
        steps = [row["step"] for row in self._losses]
        for colour, name in enumerate(self._losses[0]["training"]):
            for part, style in (("training", ".-"), ("validation", ".:")):
                axes.plot(
                    steps, [row[part][name] for row in self._losses], f"C{colour}{style}", label=f"{name}, {part}"
                )
        axes.set(xlabel="step", ylabel="loss", ylim=(0, None))
        axes.legend()
        figure.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()
