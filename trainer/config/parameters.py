"""`environment_parameters:`: constants, samplers and curricula, with ML-Agents' keys."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_serializer, model_validator

from trainer.config.section import Section

_LARGEST_FLOAT32 = 3.4e38
Number = Annotated[float, Field(ge=-_LARGEST_FLOAT32, le=_LARGEST_FLOAT32)]
SamplerType = Literal["constant", "uniform", "gaussian", "multirangeuniform"]
_KEYS_OF_SAMPLER = {
    "constant": {"value"},
    "uniform": {"min_value", "max_value"},
    "gaussian": {"mean", "st_dev"},
    "multirangeuniform": {"intervals"},
}


class SamplerParameters(Section):
    seed: int = Field(default=-1, ge=-1, le=2**31 - 1)  # -1: from the run's seed
    value: Number = 0.0
    min_value: Number = 0.0
    max_value: Number = 1.0
    mean: Number = 1.0
    st_dev: Number = 1.0
    intervals: list[tuple[Number, Number]] = Field(default=[(0.0, 1.0)], min_length=1)

    @model_validator(mode="after")
    def _low_then_high(self) -> Self:
        for low, high in [(self.min_value, self.max_value), *self.intervals]:
            if low > high:
                raise ValueError(f"a range runs from {low:g} down to {high:g}. Put the lower first")
        return self

    @model_serializer(mode="wrap")
    def _only_as_written(self, dump: Any) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}


class Sampler(Section):
    sampler_type: SamplerType
    sampler_parameters: SamplerParameters

    @model_validator(mode="before")
    @classmethod
    def _a_number_is_a_constant(cls, data: Any) -> Any:
        return _spelled_out(data)

    @model_validator(mode="after")
    def _parameters_fit_the_type(self) -> Self:
        _check_keys(self.sampler_type, self.sampler_parameters)
        return self


class CompletionCriteria(Section):
    behavior: str
    measure: Literal["reward", "progress"] = "reward"
    threshold: float = 0.0
    min_lesson_length: int = Field(default=0, ge=0, le=10**9)
    signal_smoothing: bool = True
    require_reset: bool = False

    @model_validator(mode="after")
    def _progress_is_a_share(self) -> Self:
        if self.measure == "progress" and not 0.0 <= self.threshold <= 1.0:
            raise ValueError("a threshold of progress is a share of max_steps, from 0 to 1")
        return self


class Lesson(Section):
    name: str
    value: Sampler
    completion_criteria: CompletionCriteria | None = None


class EnvironmentParameter(Section):
    """As written: a number, a sampler's two keys, or `curriculum`."""

    sampler_type: SamplerType | None = None
    sampler_parameters: SamplerParameters | None = None
    curriculum: list[Lesson] | None = Field(default=None, min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _a_number_is_a_constant(cls, data: Any) -> Any:
        return _spelled_out(data)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = [part is not None for part in (self.sampler_type, self.sampler_parameters)]
        if given != [self.curriculum is None] * 2:
            raise ValueError("give a number, sampler_type with sampler_parameters, or curriculum")
        if self.sampler_type and self.sampler_parameters:
            _check_keys(self.sampler_type, self.sampler_parameters)
        for lesson in (self.curriculum or [])[:-1]:
            if lesson.completion_criteria is None:
                raise ValueError(f"the lesson '{lesson.name}' needs completion_criteria")
        return self

    def lessons(self) -> list[Lesson]:
        """A number or a sampler is one lesson that never ends."""
        sampler = self.model_dump(exclude={"curriculum"})
        return self.curriculum or [Lesson(name="", value=Sampler.model_validate(sampler))]


def _spelled_out(data: Any) -> Any:
    if isinstance(data, dict | Section):
        return data
    return {"sampler_type": "constant", "sampler_parameters": {"value": data}}


def _check_keys(sampler_type: str, parameters: SamplerParameters) -> None:
    own = _KEYS_OF_SAMPLER[sampler_type]
    if foreign := parameters.model_fields_set - own - {"seed"}:
        raise ValueError(
            f"a {sampler_type} sampler takes {' and '.join(sorted(own))}, "
            f"not {' or '.join(sorted(foreign))}"
        )
