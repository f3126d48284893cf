"""Films the README's picture, and the gallery of every brain in exports/.

python -m benchmarks.pictures [NAME ...]

With names of exports, or 'readme', only those are filmed anew.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from animation.filming.film import Film
from animation.filming.floor import PLAIN
from animation.filming.take import Take
from benchmarks.doc_tables import write_table
from benchmarks.picture_scenes import SCENES, kicking
from benchmarks.runs import ROOT, markdown_table
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.filming import film_brain, play_take, usual_seconds, write_film
from trainer.runs.locating import find_brain

IMAGES, PAGE = ROOT / "docs" / "images", ROOT / "docs" / "gallery.md"
README_BYTES, GALLERY_BYTES = 840_000, 135_000
DIRECTED_BYTES, HERO_BYTES = 160_000, 400_000  # the hero's film is three times as long
BALL_BYTES = 104_000
_COLOURS, _DIRECTED_COLOURS, _DIRECTED_FPS = 64, 44, 14
_GALLERY_PX, _DIRECTED_PX, _HERO_PX = (288, 216), (320, 216), (256, 184)
_BALL_PX, _PITCH_PX = (240, 184), (480, 400)
_FLOOR = replace(PLAIN, tile=1.2, tile_haze=0.15)  # fewer edges still
_LOOP_S, _LONGEST_S, _LATEST_SHOVE_S = 3.0, 6.0, 1.5


def main(names: list[str]) -> None:
    folders = sorted(file.parent for file in (ROOT / "exports").glob("*/scorecard.json"))
    if set(names) - {"readme", *(folder.name for folder in folders)}:
        sys.exit(__doc__)
    if not names or "readme" in names:
        walk = find_brain(str(ROOT / "exports" / "walk"))
        story = {"seconds": 5.0, "seed": 11, "push_newtons": 150.0, "fps": 20}
        result = film_within(README_BYTES, walk, IMAGES / "walk.gif", (600, 320), **story)
        assert result["shoves_at_s"] and not result["fell_at_s"], "choose another seed"
    for folder in folders:
        if not names or folder.name in names:
            brain, picture = find_brain(str(folder)), IMAGES / f"gallery-{folder.name}.gif"
            film_for_gallery(brain, picture)
    write_table(PAGE, "gallery", "\n\n".join(map(section, folders)))


def film_for_gallery(brain: Path, picture: Path) -> None:
    file = BrainFile(brain)
    settings, task = file.skill.settings, file.skill.settings.task
    scene = SCENES.get(task, kicking if settings.senses == "onboard" else None)
    take, view = scene(file) if scene else (plain_take(file), "three_quarter")
    if settings.free_ball:  # in so small a picture, a caption would hide the head
        take = replace(take, scenery=replace(take.scenery, captions=()))
    if take.ends_in_fall:
        print(f"{picture.name} ends in a fall.")

    def write(size_px: tuple[int, int]) -> None:
        film = Film(file.skill.character, take, size_px, _DIRECTED_FPS, view, floor=_FLOOR)
        write_film(film, picture, _DIRECTED_COLOURS)

    most_bytes, size_px = (
        (HERO_BYTES, _HERO_PX) if task == "hero" else (DIRECTED_BYTES, _DIRECTED_PX)
    )
    if scene is None:
        most_bytes, size_px = GALLERY_BYTES, _GALLERY_PX
    elif settings.free_ball or scene is kicking:
        most_bytes, size_px = BALL_BYTES, _PITCH_PX if task == "free_kick" else _BALL_PX
    shrink_to(most_bytes, picture, size_px, write)


def film_within(
    most_bytes: int, brain: Path, picture: Path, size_px: tuple[int, int], **how: Any
) -> dict[str, Any]:
    def write(size_px: tuple[int, int]) -> dict[str, Any]:
        return film_brain(brain, picture, size_px=size_px, gif_colours=_COLOURS, **how)

    result: dict[str, Any] = shrink_to(most_bytes, picture, size_px, write)
    for warning in result["warnings"]:
        print(warning)
    return result


def shrink_to(
    most_bytes: int,
    picture: Path,
    size_px: tuple[int, int],
    write: Callable[[tuple[int, int]], Any],
) -> Any:
    """Writes `picture` at `size_px`, or as much smaller as it takes. Returns what `write` did."""
    while True:
        result, size = write(size_px), picture.stat().st_size
        print(picture.name, size_px, f"{size:,} bytes", flush=True)
        if size <= most_bytes:
            return result
        scale = 0.97 * (most_bytes / size) ** 0.8
        size_px = (int(scale * size_px[0]), int(scale * size_px[1]))


def plain_take(file: BrainFile) -> Take:
    """A one-shot as it is. A loop with its exam's shove, early and across the view."""
    skill, target = file.skill, file.skill.settings.target
    if not skill.table.motions[0].loops:
        return play_take(file, 0, min(usual_seconds(skill, 0, 0.0), _LONGEST_S), 0, 0.0)
    push_newtons = target.push_newtons if target else 0.0

    def shows_well(seed: int) -> bool:
        take = play_take(file, 0, _LOOP_S, seed, push_newtons)
        if not take.shoves or (shove := take.shoves[0]).start_s > _LATEST_SHOVE_S:
            return False
        lens = Film(skill.character, take, (64, 64), 1).camera.lens(shove.start_s * take.steps_hz)
        return abs(lens.axes[0] @ shove.force_n) > 0.6 * push_newtons

    seed = next(filter(shows_well, range(50)), 0) if push_newtons else 0
    return play_take(file, 0, _LOOP_S, seed, push_newtons)


def section(folder: Path) -> str:
    name, recipe = folder.name, (folder / "recipe.yaml").read_text("utf-8")
    about = recipe.partition("\n")[0].removeprefix("#").strip()
    card = json.loads((folder / "scorecard.json").read_text("utf-8"))
    training, gait = card.get("training") or {}, card.get("gait") or {}
    figures = {
        "Survival": ("{:.0%}", card.get("survival")),
        "Success": ("{:.0%}", card.get("success")),
        "Pose error": ("{:.1f} cm", card.get("pose_error_cm")),
        "Foot slip": ("{:.1f} cm/s", card.get("foot_slip_cm_s")),
        "Speed": ("{:.2f} m/s", gait.get("speed_m_s")),
        "Trained in": ("{:.0f} s", training.get("wall_seconds")),
    }
    cells = {key: form.format(value) for key, (form, value) in figures.items() if value is not None}
    commands = f"footwork play exports/{name}\nmlagents-learn configs/{name}.yaml --run-id {name}"
    picture = f"![exports/{name} in motion](images/gallery-{name}.gif)"
    return "\n\n".join(
        [f"## {name}", about, picture, markdown_table([cells]), f"```\n{commands}\n```"]
    )


if __name__ == "__main__":
    main(sys.argv[1:])
