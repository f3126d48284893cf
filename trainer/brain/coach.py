"""A high-level controller: it names the skill, and a trained player that it holds performs it."""

import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.brain.brain import Brain
from trainer.brain.features import Feature
from trainer.brain.perception import Percept

ORDER = "order"  # the row of the memory that holds the skill's number


class Coach(Brain):
    """The network has an output for each of `orders`, and the highest wins. Only it learns."""

    def __init__(
        self,
        player: Brain,
        terms: dict[str, Feature],
        orders: list[int],
        holds_steps: int,
        layer_sizes: list[int],
        generator: torch.Generator,
    ) -> None:
        super().__init__(player.perception, layer_sizes, "residual", generator, terms, len(orders))
        self.player, self.holds_steps = player.requires_grad_(False), holds_steps
        self._choices = rotations.constant([range(len(orders))])
        self._orders = rotations.column(orders)
        names = self.perception.memory_layout.items()
        self._row = rotations.constant([[n == ORDER for n, size in names for _ in range(size)]])

    def respond(self, seen: Percept, action: Tensor) -> tuple[Tensor, Tensor]:
        targets, memory = self.player.act(seen)
        chosen = (1.0 - (action.argmax(dim=1, keepdim=True).float() - self._choices).abs()).relu()
        return targets, memory + self._row * (chosen @ self._orders - memory)

    def wish_rad(self, output: Tensor) -> Tensor:
        return torch.zeros(len(output), self.player.action_size)
