"""`embodied-ros summary`."""

import argparse
from pathlib import Path
from typing import Any

from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.summary import in_words, summarise, write_contact_sheet
from embodied_ros.errors import ConfigError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--sheet", type=Path, metavar="JPG", help="also write a contact sheet")


def run(args: argparse.Namespace) -> dict[str, Any]:
    return describe(Dataset(args.dataset), args.sheet)


def describe(dataset: Dataset, sheet: Path | None) -> dict[str, Any]:
    print(in_words(summary := summarise(dataset)))
    if sheet is None:
        return summary
    if not (summary["whole"] and dataset.cameras):
        raise ConfigError(f"{dataset.root}: no episode has its images, so there is no contact sheet")
    write_contact_sheet(dataset, summary["whole"], sheet)
    print(f"contact sheet: {sheet}")
    return summary | {"sheet": str(sheet.absolute())}
