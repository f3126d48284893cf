"""What an evolving run has tried so far. Checkpoints store it, and the report shows it."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from torch import Tensor

from trainer.evolving.edits import Edit
from trainer.evolving.probe import Probe
from trainer.runs.checkpoints import Checkpoint
from trainer.runs.vetting import reads_a_checkpoint

CURVES = "Evolve/"
_KEY, _PROBES = "evolution", ("first", "earlier", "accepted")


class Option(BaseModel):
    edit: Edit | None  # None: train on with the objective as it is
    gain: float | None = None  # None: it was not ranked

    def __str__(self) -> str:
        return str(self.edit or "no edit")


class Verdict(BaseModel):
    step: int
    progress: float
    reliability: float
    score: float  # under the recipe's own objective
    means: dict[str, float | None]
    fault: str | None  # why acceptance refuses it
    upright: float | None = None  # the share of whole episodes with no fall, if it was asked

    @property
    def kept(self) -> bool:
        return self.fault is None

    def as_curves(self) -> dict[str, float]:
        figures = {"score": self.score, "reliability": self.reliability} | self.means
        return {f"{CURVES}{name}": value for name, value in figures.items() if value is not None}


class Stage(BaseModel):
    """One edit, and the training under it."""

    chosen: Option
    runners_up: list[Option]
    starved: list[str]
    excitation: tuple[float, float] | None  # of the edited channel, before and after
    radius: float
    parameters: dict[str, tuple[float, float]]  # each channel's scale and weight
    probe_at: int  # the step at which it is next judged
    probes: int = 0  # since the last that failed only by falls
    verdict: Verdict | None = None


class Log(BaseModel):
    premises: dict[str, Any]  # the settings that the cached responses depend on
    radius: float
    start: Verdict
    stages: list[Stage] = []

    @property
    def open_stage(self) -> Stage | None:
        return self.stages[-1] if self.stages and not self.stages[-1].verdict else None

    @property
    def kept(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.verdict and stage.verdict.kept]

    @property
    def latest(self) -> Verdict:
        """On the accepted policy."""
        return (self.kept and self.kept[-1].verdict) or self.start

    @property
    def refused(self) -> list[Edit | None]:
        """The edits that have failed from the accepted policy."""
        edits: list[Edit | None] = []
        for stage in self.stages:
            if stage.verdict:
                edits = [] if stage.verdict.kept else [*edits, stage.chosen.edit]
        return edits


@dataclass
class History:
    log: Log
    first: Probe  # of the policy that the run started from
    earlier: Probe  # of the one that was accepted before the present one
    accepted: Probe
    learned: dict[str, Tensor]  # the accepted learner: see `rollback`

    def added_to(self, checkpoint: Checkpoint) -> Checkpoint:
        groups = {name: getattr(self, name).stored() for name in _PROBES}
        groups["learned"] = self.learned
        own = {f"{_KEY}_{g}/{name}": x for g, group in groups.items() for name, x in group.items()}
        state = checkpoint.state | {_KEY: self.log.model_dump(mode="json")}
        return Checkpoint(checkpoint.step, checkpoint.tensors | own, state)

    @staticmethod
    @reads_a_checkpoint
    def of(checkpoint: Checkpoint | None) -> "History | None":
        if checkpoint is None or _KEY not in checkpoint.state:
            return None
        first, earlier, accepted = (
            Probe.from_stored(checkpoint.group(f"{_KEY}_{name}")) for name in _PROBES
        )
        log = Log.model_validate(checkpoint.state[_KEY])
        return History(log, first, earlier, accepted, checkpoint.group(f"{_KEY}_learned"))
