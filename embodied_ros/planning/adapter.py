"""Low-rank adapters (LoRA) that teach one model the planner's prompt. A card in JSON lies beside the weights."""

import hashlib
import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file

from embodied_ros.config import read_limited
from embodied_ros.errors import EmbodiedError
from embodied_ros.training.lora import Weights

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent / "adapters"


def fingerprint(model: Any) -> str:
    """Tells checkpoints apart, whatever they are named and whichever number type they were loaded in."""
    signs = (model.get_input_embeddings().weight[:1024] > 0).cpu().numpy()
    return hashlib.sha256(signs.tobytes()).hexdigest()[:16]


def find_adapter(model: Any, choice: str) -> Weights:
    """The weights that the `adapter` setting names; none if there is no adapter to use."""
    if choice == "none":
        return {}
    files = sorted(BUNDLED.glob("*.safetensors")) if choice == "auto" else [Path(choice).expanduser()]
    base = fingerprint(model)
    for file in files:
        try:
            card = json.loads(read_limited(file.with_suffix(".json")))
            if card["format_version"] != FORMAT_VERSION:
                raise EmbodiedError(f"adapter {file}: this release reads only format version {FORMAT_VERSION}")
            if card["base_fingerprint"] == base:
                return load_file(file, device=str(model.device))
            if choice != "auto":
                raise EmbodiedError(f"adapter {file} was trained for another model, {card['base_model']}")
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise EmbodiedError(f"adapter {file} cannot be read: {error!r}") from None
    return {}
