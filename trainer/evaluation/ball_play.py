"""What the viewer and the pictures say of a brain that plays with a free ball."""

from collections.abc import Sequence

from animation.handling.repertoire import skill_of
from trainer.brain.steering import Goal
from trainer.tasks.ball_steering import MOVE, TURN, Repertoire
from trainer.tasks.drills import drills_of
from trainer.tasks.kick_steering import CURLS
from trainer.tasks.skill import Skill


def ball_skill(skill: Skill, command: Sequence[float]) -> str:
    """The one that is under way, in words."""
    table = skill.table
    move = round(command[MOVE]) if table.moves else 0
    motion = table.moves[move - 1] if move else table.motions[1 + round(command[TURN])]
    return skill_of(motion).replace("_", " ")


def kick_in_words(skill: Skill, command: Sequence[float]) -> str:
    """Empty for a brain that has only one kick."""
    return f"curling {CURLS[int(command[0] < 0.0)]}" if skill.settings.kick.both_feet else ""


def circle_goals(skill: Skill) -> tuple[Goal, Goal] | None:
    """The centre and the radius, for a brain that goes round a circle."""
    goals = {goal.name: goal for goal in skill.perception.steering.goals}
    return (goals["centre"], goals["radius"]) if {"centre", "radius"} <= set(goals) else None


def drill_names(skill: Skill) -> list[str]:
    """Scored episodes take these in turn. Empty unless the brain is told its ball skill."""
    steering = skill.perception.steering
    if isinstance(steering, Repertoire) and throws_at_its_goal(skill):
        return [drill.name for drill in drills_of(steering, skill.settings.drills)]
    return []


def throws_at_its_goal(skill: Skill) -> bool:
    """Its position is where the ball is to come down, and not a place to go to."""
    goals = skill.perception.steering.goals
    return bool(skill.settings.handled_ball) and any(goal.kind == "choice" for goal in goals)
