"""Finds a pretrained model's files, on disk if it can, and loads them."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

from embodied_ros.errors import EmbodiedError

NEEDED = ["*.json", "*.safetensors", "*.model", "merges.txt", "vocab.txt"]
IN_SUBFOLDERS = ["*/*"]
TOKENIZERS = ("tokenizer.json", "tokenizer.model", "vocab.json", "vocab.txt")


def fetch_model(name: str) -> Path:
    """The folder of a model named by folder or hub id. A model in the cache is used without asking the hub."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith(("/", ".", "~")):
            raise EmbodiedError(f"model {name!r}: no such folder")
        folder = _cached(name) or _download(name)
    if missing := _missing(folder):
        raise EmbodiedError(f"model {name!r} has no {missing}; only safetensors checkpoints are loaded")
    return folder


def _snapshot(name: str, *, offline: bool) -> Path:
    return Path(snapshot_download(name, allow_patterns=NEEDED, ignore_patterns=IN_SUBFOLDERS, local_files_only=offline))


def _cached(name: str) -> Path | None:
    try:
        folder = _snapshot(name, offline=True)
    except (OSError, ValueError):
        return None
    return None if _missing(folder) else folder


def _download(name: str) -> Path:
    try:
        return _snapshot(name, offline=False)
    except (HFValidationError, RepositoryNotFoundError):
        raise EmbodiedError(f"model {name!r} is neither a folder nor a model on the hub that you may read") from None
    except Exception as error:  # The hub's HTTP library, and so its errors, differ between releases.
        reason = str(error).strip().partition("\n")[0]
        raise EmbodiedError(f"model {name!r} is not on this machine and could not be downloaded: {reason}") from None


def _missing(folder: Path) -> str:
    """The first necessary file that is absent, as after an interrupted download."""
    index = folder / "model.safetensors.index.json"
    try:
        shards = set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else {"model.safetensors"}
    except (ValueError, KeyError):
        return f"readable {index.name}"
    if (folder / "tokenizer_config.json").is_file() and not any((folder / file).is_file() for file in TOKENIZERS):
        shards.add("tokenizer.json")
    return next((file for file in ["config.json", *sorted(shards)] if not (folder / file).is_file()), "")


def load_pretrained(kind: Any, what: str, name: str, device: Any = "cpu", **options: Any) -> Any:
    """A frozen model of one of transformers' `Auto` classes, which `what` puts in words. No code from the hub runs."""
    from transformers.utils import logging

    folder = fetch_model(name)
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    with loading(name, what):
        model, report = kind.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True, **options
        )
        model.to(device).eval().requires_grad_(False)
    if missing := report["missing_keys"]:
        raise EmbodiedError(f"model {name!r} is not a whole {what}: it lacks {min(missing)}")
    return model


def load_config(name: str) -> Any:
    from transformers import AutoConfig

    folder = fetch_model(name)
    with loading(name, "transformers model"):
        return AutoConfig.from_pretrained(folder, trust_remote_code=False)


def load_tokenizer(name: str) -> Any:
    """Text that spells a special token stays text."""
    from transformers import AutoTokenizer

    folder = fetch_model(name)
    if not any((folder / file).is_file() for file in TOKENIZERS):
        raise EmbodiedError(f"model {name!r} has no {TOKENIZERS[0]}")
    with loading(name, "tokenizer"):
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False, split_special_tokens=True)


@contextlib.contextmanager
def loading(name: str, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each file format and model family raises its own.
        reason = str(error).strip().partition("\n")[0]
        raise EmbodiedError(f"model {name!r} cannot be loaded as a {what}: {reason}") from None
