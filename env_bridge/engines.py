"""The engines, by name."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

from animation.characters.description import Character
from animation.errors import InputError, suggest
from env_bridge.editor.court import is_court
from env_bridge.editor.editor import Editor
from env_bridge.editor.engine import EditorEngine
from env_bridge.editor.presence import EditorOptions
from env_bridge.editor.protocol import EDITORS
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import Engine, Prop
from env_bridge.physx.engine import PhysxEngine
from env_bridge.terrain.terrain import Terrain
from env_bridge.warp.opening import make_warp_engine

ENGINES: dict[str, Callable[[Character, int, int, int], Engine]] = {
    "mujoco": MujocoEngine,
    "physx": PhysxEngine,
    "warp": make_warp_engine,
}
ENGINE_NAMES = (*ENGINES, *EDITORS)
# What engines are made from: a name in `ENGINES`, or the open link to an editor.
EngineSource = str | Editor
_Source = TypeVar("_Source", bound=EngineSource)


def exam_source(source: _Source) -> _Source | str:
    """Warp has the embedded engine's physics, and that is the quicker with so few characters."""
    return "mujoco" if source == "warp" else source


def open_engine(
    name: str, options: EditorOptions
) -> contextlib.AbstractContextManager[EngineSource]:
    """For an editor, this starts to listen."""
    return Editor(name, options) if name in EDITORS else contextlib.nullcontext(name)


def make_engine(
    source: EngineSource,
    character: Character,
    count: int,
    control_hz: int,
    physics_hz: int,
    props: tuple[Prop, ...] = (),
    terrain: Terrain | None = None,
) -> Engine:
    if isinstance(source, str) and source not in ENGINES:
        raise InputError(f"There is no engine named '{source}'. {suggest(source, ENGINE_NAMES)}")
    if source == "mujoco":
        return MujocoEngine(character, count, control_hz, physics_hz, props, terrain)
    if isinstance(source, Editor) and is_court(props) and not terrain:
        return EditorEngine(source, character, count, control_hz, physics_hz, props)
    if isinstance(source, Editor) or props or terrain:
        raise InputError(
            f"This skill needs {'terrain' if terrain else 'props'}, which only the embedded "
            "engine can build. Use --engine mujoco."
        )
    return ENGINES[source](character, count, control_hz, physics_hz)
