"""`behavioral_cloning:`: after each update, pulls the policy towards recorded actions."""

import numpy as np
import torch
from torch import nn

from animation.errors import InputError
from trainer.config.behavior import BehaviorSettings
from trainer.learning.optimiser import Optimiser
from trainer.scenes.brain import ACTION_RANGE, SceneBrain, layout_of
from trainer.scenes.demos import Demo


class Cloner:
    def __init__(
        self, brain: SceneBrain, optimiser: Optimiser, behavior: BehaviorSettings, demos: list[Demo]
    ) -> None:
        assert behavior.behavioral_cloning
        self._brain, self._settings = brain, behavior.behavioral_cloning
        self._ppo_settings = behavior.hyperparameters
        self.optimiser = optimiser.for_another_loss()
        for demo in demos:
            recorded = layout_of(demo.spec, behavior.network_settings, str(demo.path))
            if differences := recorded.differences(brain.layout):
                raise InputError(
                    f"{demo.path} does not fit the scene: it has {differences}. Record it again."
                )
        rows = np.vstack(
            [np.hstack([*demo.observations, demo.forbidden, demo.actions]) for demo in demos]
        )
        rows = rows[np.isfinite(rows).all(axis=1)]
        sizes = [sum(brain.layout.sensors), sum(brain.layout.branches), demos[0].actions.shape[1]]
        self._observations, self._forbidden, self._actions = torch.tensor(rows).split(sizes, 1)

    def update(self, step: int, generator: torch.Generator) -> dict[str, float]:
        settings, policy = self._settings, self._brain.policy
        fading = 1.0 - step / settings.steps if settings.steps else 1.0
        rate = self._ppo_settings.learning_rate * settings.strength * fading
        if rate <= 0.0 or not len(self._actions):
            return {}
        inputs = torch.cat([self._brain.features(self._observations), self._forbidden], 1)
        size = min(settings.batch_size or self._ppo_settings.batch_size, len(inputs))
        batches = max(1, min(settings.samples_per_update or len(inputs), len(inputs)) // size)
        losses = []
        for _ in range(settings.num_epoch or self._ppo_settings.num_epoch):
            for batch in torch.randperm(len(inputs), generator=generator).split(size)[:batches]:
                output, actions = policy.network(inputs[batch]), self._actions[batch]
                logs = policy.log_probabilities_of_choices(output, actions)
                terms = [-torch.cat(logs, 1).mean()] if logs else []
                if policy.continuous:
                    # A recording is at the scene's scale, a third of the policy's own.
                    wanted = ACTION_RANGE * policy.means(actions).clamp(-1.0, 1.0)
                    terms.append(nn.functional.mse_loss(policy.means(output), wanted))
                loss = sum(terms[1:], terms[0])
                self.optimiser.descend(loss, rate)
                losses.append(loss.item())
        return {"Losses/Pretraining Loss": float(np.mean(losses))}
