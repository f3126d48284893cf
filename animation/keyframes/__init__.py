"""Motions written as key poses. The YAML files here are built-in motions."""

from pathlib import Path

BUILT_IN_FILES = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}
KEYED_FOR = {"dragon_walk": "dragon", "trex_walk": "trex"}  # the others fit the humanoid
