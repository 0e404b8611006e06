"""One interface over the three estimators, which chooses by what has been given."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.pictures import Rgb
from embodied_ros.planning.outcomes import Verdict
from embodied_ros.value.clips import FRAMES, episode_clip, read_clip
from embodied_ros.value.judging import LEAST_FRAMES, Estimator, Judgement, Rule, Task, judge, judge_repetition
from embodied_ros.value.settings import ValueSettings

MAX_EXAMPLES = 5


class Values:
    """Each model is loaded, and imported, when it is first needed. `poll` is called during long work, and may raise."""

    def __init__(self, settings: ValueSettings | None = None, poll: Callable[[], None] = lambda: None) -> None:
        self._settings, self._poll = settings or ValueSettings(), poll
        if self._settings.server_url and not self._settings.vlm:
            raise ConfigError("server_url needs vlm, the name under which the model is served")

    def estimator(self, task: Task) -> Estimator | None:
        if self._settings.vlm:
            return self._gvl
        if task.examples:
            return self._examples
        return None if self._settings.model == "none" else self._tuned

    def judge(self, task: Task, frames: Sequence[Rgb], rule: Rule = "completion") -> Judgement:
        if rule == "periodic":
            return judge_repetition(frames)
        if not (task.text.strip() or task.goal is not None or task.examples):
            raise ConfigError("a task needs a text, a goal image or an example")
        if (task.goal is not None or rule == "ask") and not self._settings.vlm:
            raise ConfigError("a goal image, and the rule `ask`, need a vision-language model")
        if (estimator := self.estimator(task)) is None:
            return Judgement(Verdict.UNKNOWN, "there is no model for this task, and no example of it")
        return judge(estimator, task, frames, rule)

    @cached_property
    def _gvl(self) -> Estimator:
        if self._settings.server_url:
            from embodied_ros.value.gvl_remote import RemoteGvl

            return RemoteGvl(self._settings, self._poll)
        from embodied_ros.value.gvl_local import LocalGvl

        return LocalGvl(self._settings, self._poll)

    @cached_property
    def _examples(self) -> Estimator:
        from embodied_ros.value.examples import ExampleValues

        return ExampleValues(self._settings, self._poll)

    @cached_property
    def _tuned(self) -> Estimator:
        from embodied_ros.value.tuned import TunedValues

        return TunedValues(self._settings.model, self._settings.device)


def read_examples(paths: Sequence[Path], text: str = "") -> list[list[Rgb]]:
    """Videos or folders of pictures. A dataset gives its first successes, of the task `text` if it has that task."""
    if len(paths) > MAX_EXAMPLES:
        raise ConfigError(f"{len(paths)} examples are over the limit of {MAX_EXAMPLES}")
    examples = []
    for path in paths:
        if (path / layout.INFO).is_file():
            dataset = Dataset(path)
            good = [index for index, row in enumerate(dataset.episodes) if row.get("success") is not False]
            good = [index for index in good if text in dataset.episodes[index]["tasks"]] or good
            clips = [episode_clip(dataset, index, FRAMES) for index in good[: MAX_EXAMPLES // len(paths)]]
        else:
            clips = [read_clip(path)]
        if not clips or min(map(len, clips)) < LEAST_FRAMES:
            raise ConfigError(f"{path}: an example needs a successful episode of at least {LEAST_FRAMES} frames")
        examples += clips
    return examples
