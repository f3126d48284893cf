"""Runs in ML-Agents' own Python: steps `footwork serve` with the real UnityEnvironment."""

import json
import runpy
import sys

import numpy as np
from mlagents_envs.base_env import ActionTuple
from mlagents_envs.environment import UnityEnvironment

launcher, port, seed, steps = sys.argv[1:]
runpy.run_path(launcher)  # keeps the server on loopback
environment = UnityEnvironment(base_port=int(port), seed=int(seed))
environment.reset()
((key, spec),) = environment.behavior_specs.items()
print("connected", flush=True)
sys.stdin.readline()
history = []
for step in range(int(steps) + 1):
    deciding, ended = environment.get_steps(key)
    history.append(
        {
            "ids": [*deciding.agent_id.tolist(), *ended.agent_id.tolist()],
            "observations": np.concatenate([deciding.obs[0], ended.obs[0]]).tolist(),
            "rewards": [*deciding.reward.tolist(), *ended.reward.tolist()],
            "interrupted": ended.interrupted.tolist(),
        }
    )
    wishes = np.outer(deciding.agent_id, np.ones(spec.action_spec.continuous_size)) / 4
    environment.set_actions(key, ActionTuple(wishes))
    if step == int(steps) - 1:
        environment.reset()
    else:
        environment.step()
environment.close()
print(json.dumps({"key": key, "history": history}))
