import pytest

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.motions.builtin import built_in_motion
from animation.rig.walk_table import build_walk_table


@pytest.fixture(scope="session")
def humanoid():
    return load_character("humanoid")


@pytest.fixture(scope="session")
def kinematics(humanoid):
    return Kinematics(humanoid)


@pytest.fixture(scope="session")
def walk(humanoid):
    return built_in_motion("walk", humanoid)


@pytest.fixture(scope="session")
def table(walk, humanoid):
    return build_walk_table(walk, humanoid)
