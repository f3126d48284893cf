"""The skeleton that a DeepMimic motion moves. The motion's own file holds none."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.readers.deepmimic_files import CharacterFile, companion, kind_of, read_as
from animation.readers.source import Skeleton

# A joint's name, its parent's, its offset, and its count of numbers in a frame.
_Row = tuple[str, str, tuple[float, float, float], int]


@dataclass(frozen=True)
class Layout:
    """What the numbers of a frame mean."""

    character: str  # its file, or its name in the data catalogue
    skeleton: Skeleton
    widths: tuple[int, ...]

    @property
    def numbers(self) -> int:
        return 4 + sum(self.widths)  # a duration and the root's position come first


def _published(name: str, *rows: _Row) -> Layout:
    names, parents, offsets_m, widths = zip(("root", "", (0.0, 0.0, 0.0), 4), *rows, strict=True)
    skeleton = Skeleton(
        names,
        (-1, *map(names.index, parents[1:])),
        np.array(offsets_m),
        np.tile(quat.IDENTITY, (len(names), 1)),
    )
    return Layout(f"deepmimic/characters/{name}.txt", skeleton, widths)


def _limb(
    side: str, parent: str, top_m: tuple[float, ...], *links: tuple[str, float]
) -> list[_Row]:
    """The second joint is a hinge. `top_m` is the right limb's; each link has its length."""
    names = [f"{side}_{name}" for name, _ in links]
    offsets_m = [(top_m[0], top_m[1], top_m[2] if side == "right" else -top_m[2])]
    offsets_m += [(0.0, -length_m, 0.0) for _, length_m in links[:-1]]
    widths = [0 if "wrist" in name else 1 if at == 1 else 4 for at, name in enumerate(names)]
    return list(zip(names, [parent, *names[:-1]], offsets_m, widths, strict=True))


_LEG = "root", (0.0, 0.0, 0.084887), ("hip", 0.421546), ("knee", 0.40987), ("ankle", 0.0)
_ARM = (
    *("chest", (-0.02405, 0.2435, 0.18311)),
    *(("shoulder", 0.274788), ("elbow", 0.258947), ("wrist", 0.0)),
)
HUMANOID = _published(
    "humanoid3d",
    ("chest", "root", (0.0, 0.236151, 0.0), 4),
    ("neck", "chest", (0.0, 0.223894, 0.0), 4),
    *(row for side in ("right", "left") for row in _limb(side, *_LEG) + _limb(side, *_ARM)),
)
_FORELEG = (
    *("spine1", (0.304074, -0.109983, 0.106071)),
    *(("shoulder", 0.19), ("forearm", 0.2225), ("hand", 0.09), ("finger", 0.0)),
)
_HIND_LEG = (
    *("root", (-0.074803, -0.095825, 0.05986)),
    *(("upper_leg", 0.2), ("leg", 0.225), ("foot", 0.135), ("toe", 0.0)),
)
DOG = _published(
    "dog3d",
    ("spine0", "root", (0.0, 0.0, 0.0), 4),
    ("spine1", "spine0", (0.2375, 0.0, 0.0), 4),
    ("neck", "spine1", (0.28135, 0.0, 0.0), 4),
    ("head", "neck", (0.175, 0.0, 0.0), 4),
    *_limb("left", *_FORELEG),
    *_limb("right", *_FORELEG),
    *_limb("left", *_HIND_LEG),
    *_limb("right", *_HIND_LEG),
    ("tail0", "root", (-0.086, 0.0, 0.0), 4),
    ("tail1", "tail0", (-0.2, 0.0, 0.0), 4),
)


def find_layout(motion: Path, numbers: int) -> Layout | None:
    """For frames of so many numbers. The motion `cat_walk.txt` is of the character `cat.txt`."""
    published = next((each for each in (HUMANOID, DOG) if each.numbers == numbers), None)
    words = motion.stem.split("_")
    stems = ["_".join(words[:count]) for count in range(len(words) - 1, 0, -1)]
    for file in filter(None, (companion(motion, "characters", [stem]) for stem in stems)):
        # A file that only happens to have such a name must not stop a published motion.
        with suppress(*([InputError] if published else [])):
            if kind_of(file) == "character":
                character = read_as(file, CharacterFile)
                own = Layout(str(file), character.as_skeleton(), character.widths)
                return own if own.numbers == numbers or not published else published
    return published
