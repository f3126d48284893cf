"""Which lesson each environment parameter is at, and what the scene is told of it."""

from collections import deque
from collections.abc import Mapping, Sequence

from env_bridge.link import side_channels
from env_bridge.link.records import SideMessage
from trainer.config.parameters import CompletionCriteria, EnvironmentParameter, Lesson

_WEIGHT_OF_THE_PAST = 0.25


class Curriculum:
    def __init__(self, parameters: Mapping[str, EnvironmentParameter], seed: int) -> None:
        self._lessons = {name: parameter.lessons() for name, parameter in parameters.items()}
        self._seed = seed
        self.numbers = dict.fromkeys(parameters, 0)
        self._smoothed = dict.fromkeys(parameters, 0.0)
        self._rewards: dict[str, deque[float]] = {}
        for lessons in self._lessons.values():
            for criteria in filter(None, (lesson.completion_criteria for lesson in lessons)):
                so_far = self._rewards.get(criteria.behavior, deque(maxlen=1)).maxlen or 1
                kept = max(so_far, criteria.min_lesson_length)
                self._rewards[criteria.behavior] = deque(maxlen=kept)

    @property
    def judged_behaviors(self) -> set[str]:
        return set(self._rewards)

    def restore(self, numbers: Mapping[str, int]) -> None:
        """The config may have lost parameters or lessons since."""
        for name, lessons in self._lessons.items():
            self.numbers[name] = min(numbers.get(name, 0), len(lessons) - 1)

    def lesson(self, name: str) -> Lesson:
        return self._lessons[name][self.numbers[name]]

    def messages(self, worker: int = 0) -> list[SideMessage]:
        """Each sampler of each player has a seed of its own, unless the config gives one."""
        first_seed = self._seed + worker * len(self._lessons)
        return [
            _message(name, self.lesson(name), (first_seed + index) % 2**31)
            for index, name in enumerate(self._lessons)
        ]

    def advance(
        self, behavior: str, progress: float, episode_rewards: Sequence[float]
    ) -> tuple[list[str], bool]:
        """Returns the parameters whose lesson has just ended, and whether one asks for a reset."""
        if (rewards := self._rewards.get(behavior)) is None:
            return [], False
        rewards.extend(episode_rewards)
        moved, reset = [], False
        for name, lessons in self._lessons.items():
            criteria = self.lesson(name).completion_criteria
            if self.numbers[name] == len(lessons) - 1 or not criteria:
                continue
            if criteria.behavior == behavior and self._is_met(name, criteria, progress, rewards):
                self.numbers[name] += 1
                moved.append(name)
                reset |= criteria.require_reset
        if moved:
            for each in self._rewards.values():
                each.clear()
        return moved, reset

    def _is_met(
        self, name: str, criteria: CompletionCriteria, progress: float, rewards: deque[float]
    ) -> bool:
        if len(rewards) < criteria.min_lesson_length:
            return False
        if criteria.measure == "progress":
            return progress > criteria.threshold
        if not rewards:
            return False
        measure = sum(rewards) / len(rewards)
        if criteria.signal_smoothing:
            measure += _WEIGHT_OF_THE_PAST * (self._smoothed[name] - measure)
            self._smoothed[name] = measure
        return measure > criteria.threshold


def _message(name: str, lesson: Lesson, free_seed: int) -> SideMessage:
    kind, given = lesson.value.sampler_type, lesson.value.sampler_parameters
    seed = free_seed if given.seed == -1 else given.seed
    if kind == "uniform":
        return side_channels.uniform_parameter(name, given.min_value, given.max_value, seed)
    if kind == "gaussian":
        return side_channels.gaussian_parameter(name, given.mean, given.st_dev, seed)
    if kind == "multirangeuniform":
        return side_channels.multi_range_parameter(name, given.intervals, seed)
    return side_channels.constant_parameter(name, given.value)
