"""Behaviour cloning: records the teacher for a moment, and fits the policy to it."""

from collections.abc import Callable

import torch
from torch import Tensor

from trainer.brain.brain import ACTION_SCALE_RAD
from trainer.learning.networks import Moments
from trainer.tasks.skill import Skill
from trainer.training.learner import Learner
from trainer.training.teacher import Loads, Teacher

_RECORDED_SAMPLES = 16_000
_BATCH_SIZE = 512
_LEARNING_RATE = 2e-3


def cloning_steps_of(skill: Skill) -> int:
    asked = skill.settings.pretrain
    if asked is None:
        return 0
    return skill.demands.cloning_steps if asked.steps is None else asked.steps


def pretrain(
    learner: Learner, steps: int, should_stop: Callable[[], bool] = lambda: False
) -> float:
    """Takes `steps` gradient steps. Returns the RMS error left, in radians."""
    brain = learner.brain
    features, actions = _record_teacher(learner)
    learner.normalise_by(Moments.of(features))
    inputs = brain.normaliser(features)
    optimiser = learner.ppo.optimisers["policy"]
    for step in range(steps):
        if should_stop():
            break
        batch = torch.randint(len(inputs), (_BATCH_SIZE,), generator=learner.generator)
        loss = torch.nn.functional.mse_loss(learner.ppo.outputs(inputs[batch]), actions[batch])
        optimiser.descend(loss, _LEARNING_RATE * (1.0 - step / steps))
    optimiser.forget()
    learner.let_critic_catch_up()
    with torch.no_grad():
        return float(((brain.actor(inputs) - actions) * ACTION_SCALE_RAD).square().mean().sqrt())


@torch.no_grad()
def _record_teacher(learner: Learner) -> tuple[Tensor, Tensor]:
    """The teacher acts with the policy's noise, so the recording shows how to recover from it."""
    brain, practice = learner.brain, learner.practice
    asked = learner.skill.settings.pretrain
    teacher = Teacher(brain.perception.body)
    loads = Loads(brain.perception) if asked and asked.loads else None
    features, actions = [], []
    for _ in range(max(1, _RECORDED_SAMPLES // learner.count)):
        seen = practice.world.seen
        features.append(brain.features(seen))
        actions.append(brain.action_for(seen, teacher(seen) + (loads(seen) if loads else 0.0)))
        noisy = learner.policy.sample(actions[-1], learner.generator)
        practice.step(*brain.respond(seen, noisy), actions[-1] * ACTION_SCALE_RAD)
    learner.steps += len(features) * learner.count
    return torch.cat(features), torch.cat(actions)
