"""Finds the brain or the run that a command line names."""

from pathlib import Path

from animation.errors import InputError, suggest
from trainer import bundled
from trainer.config.settings import CONFIGURATION_FILE
from trainer.runs.assembly import BRAIN_FILE, WEIGHTS_FILE, assembled_brain

_RESULTS = Path("results")


def find_brain(text: str, results_dir: Path = _RESULTS) -> Path:
    """The .onnx file that `text` names: itself, a run's folder or id, or a folder of exports/.

    A folder that holds weights alone has its brain put together in the user's cache.
    """
    path = Path(text).expanduser()
    shipped = Path(bundled.EXPORTS.name) / path
    places = [path, results_dir / path, shipped, *map(bundled.bundled_copy, (path, shipped))]
    existing = [place for place in places if text and place and place.exists()]
    if not existing:
        names = [f"exports/{folder.name}" for folder in bundled.EXPORTS.glob("*/")]
        raise _not_found(text, "an .onnx file, a run or a folder of exports/", results_dir, names)
    # A folder of clips called walk must not hide the run called walk.
    signs = (Path.is_file, _is_run, _has_weights, _brains_in)
    found = next((place for place in existing if any(sign(place) for sign in signs)), existing[0])
    if found.is_dir():
        return _only_brain_in(found)
    if not _is_onnx(found):
        raise InputError(f"{found} is not an .onnx file. Name a brain, or the folder of a run.")
    return found


def brain_name(file: Path) -> str:
    """What a game calls it. The brains of exports/ go by their folders' names."""
    return file.resolve().parent.name if file.name.lower() == BRAIN_FILE else file.stem


def find_run(text: str, results_dir: Path = _RESULTS) -> Path:
    """The folder of the run that `text` names, by its path or its id."""
    path = Path(text).expanduser()
    for place in (path, results_dir / path):
        if _is_run(place):
            return place
    if path.exists():
        raise InputError(
            f"{path} is not a run: a run is a folder with a {CONFIGURATION_FILE}, "
            "such as results/<run-id>."
        )
    raise _not_found(text, "the folder or the id of a run", results_dir, [])


def _only_brain_in(folder: Path) -> Path:
    brains, shipped = _brains_in(folder), Path(BRAIN_FILE).stem
    # A behaviour's brain has that behaviour's folder beside it; a copy made by hand has none.
    own = [file for file in brains if file.stem == shipped or (folder / file.stem).is_dir()]
    if len(own or brains) == 1:
        return (own or brains)[0]
    if brains:
        names = ", ".join(file.name for file in brains)
        raise InputError(f"{folder} holds several brains. Name one of them: {names}.")
    if _has_weights(folder):
        return assembled_brain(folder)
    if _is_run(folder):
        raise InputError(
            f"The run in {folder} has no brain yet. Write one with 'footwork export {folder}', "
            "or train on with --resume."
        )
    raise InputError(f"{folder} holds no .onnx file. Name a run's folder or one of exports/.")


def _not_found(text: str, wanted: str, results_dir: Path, others: list[str]) -> InputError:
    names = [run.as_posix() for run in results_dir.glob("*/") if _is_run(run)] + others
    if len(Path(text).parts) == 1:
        names = [Path(name).name for name in names]
    hint = f" {suggest(text, names)}" if names else ""
    return InputError(f"'{text}' was not found. Name {wanted}.{hint}")


def _has_weights(folder: Path) -> bool:
    return (folder / WEIGHTS_FILE).is_file()


def _brains_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if _is_onnx(file))


def _is_onnx(file: Path) -> bool:
    return file.suffix.lower() == ".onnx" and file.is_file()


def _is_run(folder: Path) -> bool:
    return (folder / CONFIGURATION_FILE).is_file()
