"""The engines, by name."""

from animation.characters.description import Character
from animation.errors import InputError, suggest
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import Engine
from env_bridge.physx.engine import PhysxEngine

ENGINES = {"mujoco": MujocoEngine, "physx": PhysxEngine}


def make_engine(
    name: str, character: Character, count: int, control_hz: int, physics_hz: int
) -> Engine:
    if name not in ENGINES:
        raise InputError(f"There is no engine named '{name}'. {suggest(name, ENGINES)}")
    return ENGINES[name](character, count, control_hz, physics_hz)
