"""A least-squares discriminator, as in Peng et al.'s adversarial motion priors (2021)."""

import torch
from torch import Tensor, nn

from trainer.config.skill_style import Style
from trainer.learning.networks import Normaliser, perceptron
from trainer.learning.optimiser import Optimiser

SAMPLES_PER_STEP = 1024  # of the policy's, between two gradient steps
_BATCH = 256  # real samples. The policy's are half new ones and half replayed
# Keeping a few of each step's samples lets a small buffer reach back 130,000 of them.
_KEPT_PER_STEP, _REPLAY_SIZE = 64, 8192


class Discriminator(nn.Module):
    """Learns to score the rows of `real` [n, size] as 1, and those that it is shown as -1.

    It keeps its own pace and its own random numbers, so it suits any number of characters.
    """

    replay: Tensor
    kept: Tensor

    def __init__(self, real: Tensor, settings: Style, seed: int) -> None:
        super().__init__()
        size = real.shape[1]
        self._real, self._settings = real, settings
        self._generator = torch.Generator().manual_seed(seed)
        self.network = perceptron(size, settings.hidden_units, 1, self._generator, 0.1)
        self.normaliser = Normaliser(size)
        self._optimiser = Optimiser(self.network)
        self.register_buffer("replay", torch.zeros(_REPLAY_SIZE, size))
        self.register_buffer("kept", torch.tensor(0))
        self._new = real[:0]
        self._figures: dict[str, float] = {}

    @torch.no_grad()
    def reward(self, samples: Tensor) -> Tensor:
        """[n], from 0 to 1. It is 3/4 for samples that cannot be told from the real ones."""
        score: Tensor = self.network(self.normaliser(samples))[:, 0]
        return (1.0 - 0.25 * (score - 1.0).square()).clamp(min=0.0)

    def show(self, samples: Tensor) -> None:
        """Takes in the policy's `samples` [n, size], and learns once it has enough."""
        self._new = torch.cat([self._new, samples])
        # A little short will do, since a few characters are always between episodes.
        steps = int(len(self._new) / SAMPLES_PER_STEP + 0.25)
        for _ in range(steps):
            self._descend()
        if steps:
            self._new = self._real[:0]

    def take_figures(self) -> dict[str, float]:
        """For the curves: those of the last gradient step, if there was one since the last call."""
        figures, self._figures = self._figures, {}
        return figures

    def snapshot(self) -> dict[str, Tensor]:
        averages = {f"optimiser.{name}": each for name, each in self._optimiser.state.items()}
        own = {"new": self._new, "generator": self._generator.get_state()}
        return self.state_dict() | averages | own

    def restore(self, snapshot: dict[str, Tensor]) -> bool:
        """Returns False, and stays as it is, if `snapshot` is empty or of another network."""
        own = self.state_dict()
        shapes = [
            {name: each.shape for name, each in tensors.items() if name.startswith("network.")}
            for tensors in (own, snapshot)
        ]
        if shapes[0] != shapes[1]:
            return False
        self.load_state_dict({name: snapshot[name] for name in own})
        state = self._optimiser.state
        state.update({name: snapshot[f"optimiser.{name}"] for name in state})
        self._new = snapshot["new"]
        self._generator.set_state(snapshot["generator"].cpu())
        return True

    @torch.inference_mode(False)
    def _descend(self) -> None:
        new = self._some(self._new, _BATCH // 2)
        first = int(self.kept) % _REPLAY_SIZE
        self.replay[first : first + _KEPT_PER_STEP] = new[:_KEPT_PER_STEP]
        self.kept += _KEPT_PER_STEP
        replayed = self._some(self.replay[: int(self.kept)], _BATCH // 2)
        # Both kinds set the scale: a joint that the clip holds still would be magnified otherwise.
        both = torch.cat([self._some(self._real, _BATCH), new, replayed])
        self.normaliser.update(both)
        real, shown = self.normaliser(both).split(_BATCH)
        with torch.enable_grad():
            real_score, shown_score = self.network(real.requires_grad_()), self.network(shown)
            (slope,) = torch.autograd.grad(real_score.sum(), real, create_graph=True)
            steepness = slope.square().sum(dim=1).mean()
            loss = 0.5 * ((real_score - 1.0).square() + (shown_score + 1.0).square()).mean()
            total = loss + self._settings.gradient_penalty * steepness
            self._optimiser.descend(total, self._settings.learning_rate)
        self._figures = {
            "Losses/Discriminator Loss": loss.item(),
            "Style/Clip Score": real_score.mean().item(),
            "Style/Policy Score": shown_score[: len(new)].mean().item(),
            "Style/Squared Gradient": steepness.item(),
        }

    def _some(self, rows: Tensor, count: int) -> Tensor:
        return rows.index_select(0, torch.randint(len(rows), (count,), generator=self._generator))
