"""Stands in for Unity or Unreal with a Footwork training field open.

    python -m tests.stand_ins.ragdoll_editor STOCK_PYTHON [ENGINE --mlagents-port N]

With a port it is a built player. Without, it is an editor: each line of standard input presses
Play, with the fields of `Play` as JSON, and a line of JSON reports when Play is left.
"""

import json
import os
import struct
import sys
import time
import uuid
from dataclasses import dataclass, field

import numpy as np

from tests.stand_ins import real_messages
from tests.stand_ins.ragdoll_field import Field

FOOTWORK = uuid.UUID("6f0a7c52-3b1e-4d8a-9c47-f007b0a4e1d5")
ENGINE_CONFIGURATION = uuid.UUID("e951342c-4f7e-11ea-b238-784f4387d1f7")


@dataclass
class Play:
    engine: str
    port: int
    fault: str = ""
    at_step: int = 0  # when the fault strikes, in control steps of the field that...
    at_setup: int = 1  # ...this setup built, counted from 1
    keeps_time: bool = True
    features: list[str] | None = field(default_factory=lambda: ["ball", "hoop"])  # None: an old one


class Session:
    """From Play to Stop."""

    def __init__(self, play, academy):
        self._play, self._academy = play, academy
        self._field, self._key, self._agents = None, "", {}
        self._observed, self._declared, self._next_id = None, set(), 0
        self._field_steps, self._due_at = 0, 0.0
        self.report = {"steps": 0, "setups": [], "time_scale": 1.0}

    def run(self):
        academy, play = self._academy, self._play
        reply = academy.connect(version="2.0.0" if play.fault == "ml-agents version" else "1.5.0")
        if play.fault == "empty scene":
            sys.stdin.readline()
        while play.fault == "no field":
            academy.declare("3DBall?team=0", 2)
            academy.record("3DBall?team=0", 0, {"VectorSensor": [0.0] * 8})
            academy.exchange()
        protocol = 99 if play.fault == "protocol" else 1
        features = {} if play.features is None else {"features": play.features}
        self._tell(1, protocol=protocol, engine=play.engine, package_version="0.0.7", **features)
        while True:
            self._obey(reply)
            strikes = (len(self.report["setups"]), self._field_steps)
            fault = play.fault if strikes == (play.at_setup, play.at_step) else ""
            if fault == "stop":
                return academy.stop()
            self._misbehave(fault)
            self._record(fault)
            reply = academy.exchange()

    def finish(self):
        if self._field:
            self.report["placed"] = self._field.placed
            self.report["placed_balls"] = self._field.placed_balls
            self.report["markers"] = self._field.markers.tolist()
        return self.report

    def _obey(self, reply):
        """Side messages come first, as in Unity, and then the actions."""
        rebuilt = False
        for channel, message in reply.side_messages:
            (kind,), payload = struct.unpack_from("<i", message), message[4:]
            if channel == ENGINE_CONFIGURATION and kind == 2:
                (self.report["time_scale"],) = struct.unpack("<f", payload)
            elif channel == FOOTWORK and kind == 2:
                self._build(json.loads(payload))
                rebuilt = True
            elif channel == FOOTWORK:
                self._field.receive(kind, payload)
        if self._field and not rebuilt:
            actions = np.zeros((self._field.count, self._field.action_size))
            for (_, agent), (continuous, _) in reply.actions.items():
                actions[self._agents[agent]] = continuous
            self._field.step(actions)
            if self._play.keeps_time:
                self._keep_time()
            self._field_steps += 1
            self.report["steps"] += 1

    def _keep_time(self):
        scale = 1.0 if self._field.setup["real_time"] else self.report["time_scale"]
        self._due_at = max(time.monotonic(), self._due_at + self._field.step_s / scale)
        time.sleep(max(0.0, self._due_at - time.monotonic()))

    def _build(self, setup):
        for key, feature in (("free_ball", "ball"), ("hoop", "hoop")):
            if feature not in (self._play.features or ()):
                setup.pop(key, None)
        # In Unity an agent that is removed leaves one last record.
        for agent, index in self._agents.items():
            self._academy.record(self._key, agent, {"Bodies": self._observed[index]}, done=True)
        self._field, self._field_steps = Field(self._play.engine, setup), 0
        name = "My Behavior" if self._play.fault == "behaviour name" else setup["behavior"]
        self._key = f"{name}?team=0"
        if self._key not in self._declared:
            self._declared.add(self._key)
            self._academy.declare(self._key, self._field.action_size)
        # Nothing promises that agents report in the order of their characters.
        order = np.random.default_rng(self._next_id).permutation(self._field.count).tolist()
        self._agents = dict(enumerate(order, start=self._next_id))
        self._next_id += len(order)
        self.report["setups"].append({key: setup[key] for key in setup if key != "ragdoll"})

    def _record(self, fault):
        if not self._field:
            return
        observed = self._field.observe()
        if fault == "nan":
            observed[1, 2 + 13 * 3 + 7] = np.nan
        if fault == "nan ball":
            observed[2, -1] = np.nan
        if self._play.fault == "observation size":
            observed = observed[:, :-1]
        self._observed = observed.tolist()
        for agent, index in self._agents.items():
            if not (fault == "missing character" and index == 0):
                self._academy.record(self._key, agent, {"Bodies": self._observed[index]})

    def _misbehave(self, fault):
        if fault == "killed":
            os._exit(1)
        elif fault == "problem":
            self._tell(6, message="The solver is PGS.")
        elif fault == "pause":
            sys.stdin.readline()
        elif fault in ("cut off", "oversized"):
            connection = self._academy._connection
            connection.sendall(struct.pack("<I", 1000 if fault == "cut off" else 2**30) + b"half")
            connection.shutdown(1)
            connection.recv(1)

    def _tell(self, kind, **fields):
        self._academy.tell(FOOTWORK, struct.pack("<i", kind) + json.dumps(fields).encode())


def press_play(play):
    from tests.stand_ins.academy import Academy, TrainerGoneError

    session = Session(play, Academy(play.port, "grpc" if play.engine == "unity" else "tcp"))
    try:
        session.run()
    except (TrainerGoneError, OSError) as error:
        session.report["left_because"] = str(error)
    return session.finish()


def main(stock_python, *player_arguments):
    real_messages.install(stock_python)
    if player_arguments:
        port = player_arguments[player_arguments.index("--mlagents-port") + 1]
        press_play(Play(player_arguments[0], int(port)))
        return
    while line := sys.stdin.readline():
        if line.strip():
            print(json.dumps(press_play(Play(**json.loads(line)))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
