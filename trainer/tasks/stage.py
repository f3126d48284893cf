"""The scene that a skill is practised or scored in: its ground and its props."""

import numpy as np

from animation.characters.description import Sphere
from env_bridge.court import ball_prop, football_prop
from env_bridge.engine import Engine, Prop
from env_bridge.engines import EngineSource, make_engine
from env_bridge.terrain.courses import make_course
from env_bridge.terrain.field import FieldTerrain
from env_bridge.terrain.terrain import Terrain
from trainer.tasks.clutter import loose_props
from trainer.tasks.skill import TASKS, Skill

_PRACTICE_COURSES = 128
# Easier courses get learning started, and harder ones leave a margin.
_EASIEST_SHARE, _MARGIN = 0.45, 1.2
_BALL_COLOUR = (238, 226, 92)


def build_stage(
    skill: Skill,
    source: EngineSource,
    count: int,
    seed: int,
    scoring: bool,
    *more: Prop,
    one_course: bool = False,
) -> Engine:
    """`more` props come after the skill's own. With `one_course`, scored characters share one."""
    settings, props = skill.settings, props_of(skill, scoring) + more
    rates = settings.control_hz, settings.physics_hz_in(scoring)
    terrain = terrain_of(skill, 1 if one_course else count, seed, scoring)
    return make_engine(source, skill.character, count, *rates, props, terrain)


def terrain_of(skill: Skill, count: int, seed: int, scoring: bool) -> Terrain | None:
    """Scoring gets a course for each character, and never one that practice has had."""
    field = skill.scene.field if skill.scene else None
    if (asked := skill.settings.built_terrain) is None:
        return FieldTerrain(field) if field else None
    rng = np.random.default_rng([abs(seed), scoring])
    difficulties = [asked.difficulty] * count
    if not scoring:
        hardest = asked.train_up_to
        hardest = min(_MARGIN * asked.difficulty, 1.0) if hardest is None else hardest
        difficulties = (hardest * np.linspace(_EASIEST_SHARE, 1.0, _PRACTICE_COURSES)).tolist()
    return Terrain([make_course(asked.kind, each, rng, not scoring) for each in difficulties])


def props_of(skill: Skill, scoring: bool = True) -> tuple[Prop, ...]:
    """The ball that it holds or plays with, if any, its task's props, and then what lies about."""
    props = TASKS[skill.settings.task].props + loose_props(skill.settings.loose_props_in(scoring))
    if football := skill.settings.football_in(scoring):
        props += (football_prop(football.ball),)
    if ball := skill.perception.steering.ball:
        shape, through = Sphere(radius_m=ball.radius_m), tuple(ball.passes_through)
        held = Prop(shape, (0.0, 0.0, 3.0), ball.mass_kg, _BALL_COLOUR, passes_through=through)
        return (held, *props)
    if free_ball := skill.settings.free_ball:
        return ((football_prop if skill.settings.kicks else ball_prop)(free_ball), *props)
    return props
