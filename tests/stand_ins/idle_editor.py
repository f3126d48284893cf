"""A player whose engine costs nothing: it sends the same few hundred requests round and round.

Run it with the stock Python. Its config is idle.yaml.
"""

import argparse
import contextlib
import itertools
import random

from academy import Academy, TrainerGoneError

AGENTS, OBSERVATIONS, ACTIONS = 64, 200, 28
EPISODE_STEPS = 256


def requests(academy, key):
    """The first, and then one for each step of an episode. The agents' episodes are staggered."""
    dice = random.Random(academy.seed)
    sights = [{"body": [dice.gauss(0, 1) for _ in range(OBSERVATIONS)]} for _ in range(1000)]
    academy.declare(key, ACTIONS)
    for step in range(EPISODE_STEPS + 1):
        for agent in range(AGENTS):
            if step == (agent + 1) * EPISODE_STEPS // AGENTS:
                academy.record(key, agent, dice.choice(sights), done=True)
            academy.record(key, agent, dice.choice(sights), dice.random())
        yield academy.take_request().SerializeToString()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--mlagents-port", type=int, required=True)
    parser.add_argument("--behaviors", required=True)
    options, _ = parser.parse_known_args()
    academy, key = Academy(options.mlagents_port), f"{options.behaviors}?team=0"
    with contextlib.suppress(TrainerGoneError):
        academy.connect()
        first, *later = requests(academy, key)
        for request in itertools.chain([first], itertools.cycle(later)):
            order = academy.send(request).unity_input.rl_input
            if not order.command:  # a step, and no reset
                actions = order.agent_actions[key].value
                assert len(actions) == AGENTS and len(actions[-1].continuous_actions) == ACTIONS


if __name__ == "__main__":
    main()
