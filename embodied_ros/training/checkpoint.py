"""A checkpoint is a folder: a JSON card, and the safetensors file that the card names. Nothing is unpickled."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import safetensors.torch
import torch
from pydantic import StringConstraints

from embodied_ros.config import Section, SectionT, read_json, validate
from embodied_ros.errors import ConfigError
from embodied_ros.files import write_atomically

FORMAT_VERSION = 1
CARD = "card.json"
BUNDLED = Path(__file__).parents[1] / "weights"


class Run(Section):
    """One run of training that went into the weights."""

    command: str
    seed: int
    data: str
    steps: int
    cpu_s: int
    validation: dict[str, float]


class Card(Section):
    format_version: Literal[1]
    kind: str
    weights: Annotated[str, StringConstraints(pattern=r"^[\w.-]+\.safetensors$")]
    sha256: str
    model: dict[str, Any]
    """The kind's own settings."""
    runs: tuple[Run, ...]
    results: dict[str, str] = {}


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    card: Card

    @classmethod
    def open(cls, name: str | Path, *kinds: str) -> "Checkpoint":
        """By folder or, if that holds none, by the name of one that ships with the package, such as `rt1`."""
        shipped = sorted(card.parent.name for card in BUNDLED.glob(f"*/{CARD}"))
        folder = Path(name).expanduser()
        if name in shipped and not (folder / CARD).exists():
            folder = BUNDLED / name
        if not (path := folder / CARD).is_file():
            raise ConfigError(
                f"checkpoint {str(name)!r} is neither a folder with a {CARD} nor one of {', '.join(shipped)}"
            )
        content = read_json(path)
        if isinstance(content, dict) and (version := content.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise ConfigError(f"{path}: its format version is {version}, and this release reads {FORMAT_VERSION}")
        card = validate(content, Card, str(path))
        if card.kind not in kinds:
            raise ConfigError(f"checkpoint {str(name)!r} is of the kind {card.kind!r}, not {' or '.join(kinds)}")
        return cls(str(name), folder, card)

    @property
    def trained(self) -> bool:
        return any(run.steps for run in self.card.runs)

    def settings(self, section: type[SectionT]) -> SectionT:
        return validate(self.card.model, section, f"{self.folder / CARD}: model")

    def tensors(self) -> dict[str, torch.Tensor]:
        path = self.folder / self.card.weights
        try:
            with path.open("rb") as stream:
                whole = hashlib.file_digest(stream, "sha256").hexdigest() == self.card.sha256
        except OSError as error:
            raise ConfigError(f"{path}: {error.strerror}") from None
        if not whole:
            raise ConfigError(f"{path}: truncated or changed; its checksum is not the one in {CARD}")
        return safetensors.torch.load_file(path)

    def load_into(self, model: torch.nn.Module) -> None:
        tensors, wanted = self.tensors(), learned_state(model)
        for key in sorted(tensors.keys() | wanted.keys()):
            if key not in tensors or key not in wanted or tensors[key].shape != wanted[key].shape:
                raise ConfigError(
                    f"{self.folder / self.card.weights}: {key} does not fit the model that {CARD} describes"
                )
        model.load_state_dict(tensors, strict=False)

    def start(self, model: torch.nn.Module) -> None:
        """Give a model, which may have other cameras or outputs, every tensor that fits it."""
        wanted = learned_state(model)
        fitting = {
            key: each for key, each in self.tensors().items() if key in wanted and wanted[key].shape == each.shape
        }
        model.load_state_dict(fitting, strict=False)


def learned_state(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    """All but frozen parameters, which come from the pretrained model again."""
    return {
        key: tensor
        for key, tensor in model.state_dict(keep_vars=True).items()
        if tensor.requires_grad or not isinstance(tensor, torch.nn.Parameter)
    }


def save_checkpoint(
    folder: Path, kind: str, settings: Section, tensors: Mapping[str, torch.Tensor], runs: tuple[Run, ...]
) -> None:
    """The weights get a new name and the card is replaced after them, so a crash leaves a whole checkpoint."""
    content = safetensors.torch.save({key: each.detach().cpu().contiguous() for key, each in tensors.items()})
    digest = hashlib.sha256(content).hexdigest()
    name = f"weights-{digest[:8]}.safetensors"
    card = Card(
        format_version=1, kind=kind, weights=name, sha256=digest, model=settings.model_dump(mode="json"), runs=runs
    )
    write_atomically(folder / name, content)
    write_atomically(folder / CARD, card.model_dump_json(indent=2) + "\n")
    for stale in set(folder.glob("weights-????????.safetensors")) - {folder / name}:
        stale.unlink()
