"""The options that choose an estimator of values."""

import argparse

from embodied_ros.config import validate
from embodied_ros.value.settings import ValueSettings


def add_estimator(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the estimator", ValueSettings.__doc__)
    for name, field in ValueSettings.model_fields.items():
        described = f"{field.description}{f' Default: {field.default}' if field.default else ''}"
        group.add_argument(
            f"--{name.replace('_', '-')}", type=type(field.default), default=field.default, help=described
        )


def estimator_settings(args: argparse.Namespace) -> ValueSettings:
    return validate({name: getattr(args, name) for name in ValueSettings.model_fields}, ValueSettings, "the options")
