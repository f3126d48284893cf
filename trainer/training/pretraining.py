"""Behaviour cloning: records the teacher for a moment, and fits the policy to it."""

from collections.abc import Callable

import torch
from torch import Tensor

from trainer.brain.brain import ACTION_SCALE_RAD
from trainer.brain.perception import Percept
from trainer.learning.networks import Moments
from trainer.tasks.skill import Skill
from trainer.training.learner import Learner
from trainer.training.run_up import RunUp
from trainer.training.teacher import Loads, Teacher

_RECORDED_SAMPLES = 16_000
_BATCH_SIZE = 512
_LEARNING_RATE = 2e-3


def cloning_steps_of(skill: Skill) -> int:
    asked = skill.settings.pretrain
    if asked is None:
        return 0
    return skill.demands.cloning_steps if asked.steps is None else asked.steps


def check_teacher(skill: Skill) -> None:
    """Refuses now what `pretrain` would refuse."""
    if skill.settings.coach and cloning_steps_of(skill):
        RunUp(skill)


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
    teacher, features, actions = _teacher_of(learner), [], []
    count = practice.world.engine.count
    # A coach's lesson is whole attempts, and not single steps.
    samples = _RECORDED_SAMPLES * brain.holds_steps
    for step in range(max(1, samples // count)):
        seen = practice.world.seen
        features.append(brain.features(seen))
        actions.append(teacher(seen))
        if step % brain.holds_steps == 0:
            noisy = learner.policy.sample(actions[-1], learner.generator)
        practice.step(*brain.respond(seen, noisy), brain.wish_rad(actions[-1]))
    learner.steps += len(features) * count
    return torch.cat(features), torch.cat(actions)


def _teacher_of(learner: Learner) -> Callable[[Percept], Tensor]:
    """It gives what the network should [N, A]."""
    brain, settings = learner.brain, learner.skill.settings
    if settings.coach:
        return RunUp(learner.skill)
    balance = Teacher(brain.perception.body)
    loads = Loads(brain.perception) if settings.pretrain and settings.pretrain.loads else None
    return lambda seen: brain.action_for(seen, balance(seen) + (loads(seen) if loads else 0.0))
