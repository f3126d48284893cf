"""Plays a scene of scene_agents.py as Unity does, in the editor or as a built player.

Run it with the stock Python. What it is told goes into its log, as lines of JSON.
"""

import argparse
import itertools
import json
import math
import os
import random
import struct
import time
from pathlib import Path

from academy import Academy, TrainerGoneError
from mlagents_envs.side_channel import IncomingMessage, OutgoingMessage
from mlagents_envs.side_channel.engine_configuration_channel import EngineConfigurationChannel
from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel
from scene_agents import KINDS

ENGINE, PARAMETERS, STATS = (
    channel().channel_id
    for channel in (EngineConfigurationChannel, EnvironmentParametersChannel, StatsSideChannel)
)
FAULTS = ("stop", "die", "freeze", "nan-observation", "nan-reward", "camera", "list")


class Scene:
    def __init__(self, academy, options):
        self._academy, self._options = academy, options
        self._dice, self._ids = random.Random(academy.seed), itertools.count(-5)
        self._parameters, self._tick, self._agents = {}, 0, []
        for kind in map(KINDS.get, options.behaviors):
            academy.declare(f"{kind.name}?team=0", kind.continuous, kind.branches)
            self._agents += [
                kind(self._dice, self._parameters.get, self._report) for _ in range(options.agents)
            ]
        for agent in self._agents:
            agent.id, agent.key = next(self._ids), f"{agent.name}?team=0"
            agent.absent_ticks = 0

    def log(self, **entry):
        if self._options.logFile:
            with Path(self._options.logFile).open("a") as file:
                print(json.dumps(entry), file=file)

    def obey(self, reply):
        for channel, payload in reply.side_messages:
            if channel == ENGINE:
                layout = "<if" if payload[0] == 2 else f"<{len(payload) // 4}i"
                self.log(engine=struct.unpack(layout, payload))
            elif channel == PARAMETERS:
                message = IncomingMessage(payload)
                key = message.read_string()
                if message.read_int32() == 0:
                    self._parameters[key] = message.read_float32()
                self.log(parameter=key, constant=self._parameters.get(key), payload=payload.hex())
        if reply.reset:
            self.log(reset=True, seed=self._academy.seed)
            for agent in self._agents:
                self._begin(agent)
            return
        for agent in self._agents:
            agent.action = reply.actions.get((agent.key, agent.id), agent.action)
            assert all(abs(value) <= 1.0 for value in agent.action[0]), "an action is beyond 1"

    def fixed_update(self):
        present = [agent for agent in self._agents if not agent.absent_ticks]
        for agent in self._agents:
            agent.absent_ticks = max(0, agent.absent_ticks - 1)
        for agent in present:
            if self._tick % agent.decision_period == 0:
                self._record(agent)
        if self._academy.has_records:
            reply = self._academy.exchange()
            self.obey(reply)
            if reply.reset:
                return
        for agent in present:
            agent.ticks += 1
            has_ended = agent.act(*agent.action)
            if has_ended or agent.ticks == agent.max_ticks:
                self._record(agent, done=True, interrupted=not has_ended)
                self._begin(agent)
                if agent.comes_and_goes:
                    agent.id, agent.absent_ticks = next(self._ids), self._dice.randrange(3)
        self._tick += 1

    def has_fault(self, fault):
        return self._options.fault == fault and self._tick == self._options.at_tick

    def _begin(self, agent):
        agent.reward, agent.ticks = 0.0, 0
        agent.action = [0.0] * agent.continuous, [0] * len(agent.branches)
        agent.begin()

    def _record(self, agent, **ending):
        observations, more = agent.observe(), {}
        if self.has_fault("nan-observation"):
            observations[max(observations)][1] = math.nan
        if self._options.fault in ("camera", "list"):
            observations["eye"] = [0.0] * 12
            shape = [3, 2, 2] if self._options.fault == "camera" else [4, 3]
            more = {"shapes": {"eye": shape}, "variable_length": True}
        reward = math.nan if self.has_fault("nan-reward") else agent.reward
        mask, agent.reward = () if ending else agent.forbidden(), 0.0
        self._academy.record(
            agent.key, agent.id, observations, reward, forbidden=mask, **ending, **more
        )

    def _report(self, key, value):
        message = OutgoingMessage()
        message.write_string(key)
        message.write_float32(value)
        message.write_int32(0)
        self._academy.tell(STATS, bytes(message.buffer))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--mlagents-port", type=int, required=True)
    parser.add_argument("-logFile")
    parser.add_argument("-nographics", action="store_true")
    parser.add_argument("-batchmode", action="store_true")
    parser.add_argument("--behaviors", nargs="+", choices=KINDS, required=True)
    parser.add_argument("--agents", type=int, default=24, help="of each behaviour")
    parser.add_argument("--fault", choices=FAULTS)
    parser.add_argument("--at-tick", type=int, default=0)
    options = parser.parse_args()
    academy = Academy(options.mlagents_port)
    try:
        first_reply = academy.connect()
        scene = Scene(academy, options)
        scene.log(nographics=options.nographics)
        scene.obey(first_reply)
        while not scene.has_fault("stop"):
            if scene.has_fault("die"):
                os._exit(9)
            if scene.has_fault("freeze"):
                time.sleep(600)
            scene.fixed_update()
        academy.stop()
    except TrainerGoneError:
        pass


if __name__ == "__main__":
    main()
