"""Puts Footwork's Unity package or Unreal plugin, and brains, into a user's own project."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from animation.errors import InputError
from animation.files.atomic import write_atomically
from animation.files.plain_json import from_json
from trainer import bundled
from trainer.runs.assembly import BRAIN_FILE
from trainer.runs.folder import CHARACTER_FILE
from trainer.runs.locating import brain_name, find_brain, find_run

# Lists what was copied, so that the next export can tell its own files from the user's edits.
RECORD_FILE = ".footwork-export.json"
_RECORD_VERSION = 1
_MOST_NAMED = 8
# What both engines' sample scenes look for in exports/. The main scene's comes first.
SAMPLE_BRAINS = ("hero", "walk", "backflip", "terrain_mixed", "throw")


@dataclass(frozen=True)
class Editor:
    name: str
    code_noun: str
    source: Path
    code_folder: str  # this and the next two are within a project
    brains_folder: str
    project_file: str  # a pattern
    version_pattern: str  # finds the major and minor version in that file
    oldest_version: tuple[int, int]
    next_steps: str


UNITY = Editor(
    name="Unity",
    code_noun="package",
    source=bundled.UNITY_PACKAGE,
    code_folder="Packages/com.footwork.character",
    brains_folder="Assets/Footwork/Brains",
    project_file="ProjectSettings/ProjectVersion.txt",
    version_pattern=r"m_EditorVersion:\s*(\d+)\.(\d+)",
    oldest_version=(6000, 0),
    next_steps=(
        "Next, in Unity:\n"
        "  1. Choose Footwork > Check Physics Settings. At Unity's defaults, characters fall.\n"
        "  2. Add a Footwork Character to an object, and give it the two files in {brain}.\n"
        "     Or select that brain, choose Footwork > Build {scene} Scene, and press Play.\n"
        "  3. If it does not keep its feet, choose Footwork > Self-Test."
    ),
)
UNREAL = Editor(
    name="Unreal",
    code_noun="plugin",
    source=bundled.UNREAL_PLUGIN,
    code_folder="Plugins/Footwork",
    brains_folder="Content/Footwork/Brains",
    project_file="*.uproject",
    version_pattern=r'"EngineAssociation"\s*:\s*"(\d+)\.(\d+)',
    oldest_version=(5, 5),
    next_steps=(
        "Next, in Unreal:\n"
        "  1. Open the project anew, and let it build the plugin. That needs a C++ compiler.\n"
        "  2. Choose Tools > Footwork > Set Up Physics.\n"
        "  3. Add a Footwork Character component to an actor, with the Brain Name '{name}'."
    ),
)


class GameProject:
    """Making one checks everything and writes nothing, so a refusal leaves the project as it was.

    A file that the user has changed is kept. If Footwork's own has changed too, that is refused,
    since a part of one version need not compile with the rest of another. `force` overwrites.
    """

    def __init__(self, editor: Editor, path: Path, force: bool) -> None:
        self._editor, self._folder = editor, _find_project(editor, path.expanduser())
        self._code = self._folder / editor.code_folder
        self._shipped = {name: file.read_bytes() for name, file in _files(editor.source).items()}
        if not self._shipped:
            raise InputError(f"{editor.source} is missing. Install Footwork again.")
        self._digests = {name: _digest(content) for name, content in self._shipped.items()}
        recorded = _read_record(self._code / RECORD_FILE)
        found = {
            name: _digest(file.read_bytes())
            for name, file in _files(self._code).items()
            if name in self._digests or name in recorded
        }
        due = {
            name for name in {*self._digests, *found} if found.get(name) != self._digests.get(name)
        }
        edited = {name for name in due if name in found and found[name] != recorded.get(name)}
        # Unity rewrites .meta files by itself, and scenes refer to the ids in them.
        rewritten = {name for name in edited if name.endswith(".meta")}
        self._kept = set() if force else edited - rewritten
        self._due = due - self._kept - (rewritten & self._digests.keys())
        if clashes := [
            name for name in self._kept if recorded.get(name) != self._digests.get(name)
        ]:
            raise InputError(
                f"This export would overwrite changes made in {self._code}: {_some_of(clashes)}. "
                "Nothing was written. Copy what you want to keep, then add --force."
            )

    def receive(self, brains: dict[str, dict[str, bytes]]) -> list[Path]:
        """Updates the code, and writes each brain's files under its name. Returns the folders."""
        editor = self._editor
        folders = [self._folder / editor.brains_folder / name for name in brains]
        if self._code.resolve() != editor.source.resolve():
            self._update_code()
        for folder, files in zip(folders, brains.values(), strict=True):
            for name, content in files.items():
                write_atomically(folder / name, content)
        code = "Wrote the {} to {}" if self._due else "The {} in {} is up to date"
        print(code.format(editor.code_noun, self._code))
        if self._kept:
            print(f"Kept your changes to {_some_of(list(self._kept))}; --force undoes them")
        for folder in folders:
            print(f"Wrote the brain to {folder}")
        first = next(iter(brains))
        brain, scene = f"{editor.brains_folder}/{first}", _sample_scene(brains[first])
        print(editor.next_steps.format(brain=brain, name=first, scene=scene))
        return [self._code, *folders]

    def _update_code(self) -> None:
        # Removals go first: on Windows, a file renamed in letter case alone is the same file.
        for name in sorted(self._due - self._shipped.keys()):
            (self._code / name).unlink()
            for folder in Path(name).parents[:-1]:
                if not any((self._code / folder).iterdir()):
                    (self._code / folder).rmdir()
        for name in sorted(self._due & self._shipped.keys()):
            write_atomically(self._code / name, self._shipped[name])
        record = {"format_version": _RECORD_VERSION, "sha256": self._digests}
        write_atomically(self._code / RECORD_FILE, f"{json.dumps(record, indent=1)}\n".encode())


def export_to_projects(
    brain: str | None, unity: Path | None, unreal: Path | None, force: bool
) -> list[Path]:
    """`brain` is a run, an .onnx file or a folder of exports/, or else the samples' brains go.

    Returns the folders written to.
    """
    paths = ((UNITY, unity), (UNREAL, unreal))
    projects = [GameProject(editor, path, force) for editor, path in paths if path]
    samples = [f"exports/{name}" for name in SAMPLE_BRAINS if (bundled.EXPORTS / name).is_dir()]
    if not brain and not samples:
        raise InputError(f"{bundled.EXPORTS} has no brains. Name one, or install Footwork again.")
    wanted = [brain] if brain else samples
    brains = {name: _files_of_brain(file) for name, file in map(_named_brain, wanted)}
    return [folder for project in projects for folder in project.receive(brains)]


def _sample_scene(files: dict[str, bytes]) -> str:
    """The one that suits a brain, by the rules of the Unity package's SampleScenes.cs."""
    card = json.loads(files[CHARACTER_FILE])
    goal_kinds = {goal["kind"] for goal in card["goals"]}
    suits = {
        "Hero": "button" in goal_kinds,
        "Terrain": "direction" in goal_kinds and card.get("heightmap"),
        "Throw": card.get("ball"),
        "Basketball": card.get("free_ball"),
    }
    return next((scene for scene, does in suits.items() if does), "Walker")


def _files_of_brain(file: Path) -> dict[str, bytes]:
    from trainer.evaluation.brain_file import BrainFile, card_bytes

    content = file.read_bytes()
    # From the brain itself, since a character.json beside it may be missing or another brain's.
    return {BRAIN_FILE: content, CHARACTER_FILE: card_bytes(BrainFile(file, content).card)}


def _named_brain(text: str) -> tuple[str, Path]:
    """What a project calls the brain, and its file. A run's is written anew, from its best."""
    try:
        run = find_run(text)
    except InputError:
        file = find_brain(text)
        return brain_name(file), file

    from trainer.training.run import export_run

    export_run(run)
    return run.resolve().name, find_brain(str(run))


def _find_project(editor: Editor, path: Path) -> Path:
    folder = path.parent if path.is_file() and path.suffix.lower() == ".uproject" else path
    if not (files := sorted(folder.glob(editor.project_file))):
        nearby = [*folder.resolve().parents, *sorted(folder.glob("*/"))]
        meant = next((each for each in nearby if any(each.glob(editor.project_file))), None)
        cause = f"has no {editor.project_file}" if folder.exists() else "does not exist"
        way_out = f"Name the folder of a project that {editor.name} has made."
        raise InputError(
            f"{path} is not a project of {editor.name}: it {cause}. "
            + (f"Did you mean {meant}?" if meant else way_out)
        )
    version = re.search(editor.version_pattern, files[0].read_text("utf-8", errors="replace"))
    if version and (int(version[1]), int(version[2])) < editor.oldest_version:
        raise InputError(
            f"{folder} is a project of {editor.name} {version[1]}.{version[2]}, and the "
            f"{editor.code_noun} needs {'.'.join(map(str, editor.oldest_version))} or newer. "
            "Upgrade the project first."
        )
    return folder


def _files(folder: Path) -> dict[str, Path]:
    """By their names within `folder`, and without what an editor or an export left there."""
    named = {file.relative_to(folder): file for file in sorted(folder.rglob("*")) if file.is_file()}
    left_there = {RECORD_FILE, *bundled.BUILD_FOLDERS}
    return {
        name.as_posix(): file for name, file in named.items() if name.parts[0] not in left_there
    }


def _read_record(path: Path) -> dict[str, str]:
    """With none to go by, every file that differs counts as the user's."""
    try:
        record = from_json(path.read_bytes())
        return dict(record["sha256"]) if record["format_version"] == _RECORD_VERSION else {}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _digest(content: bytes) -> str:
    """Version control on Windows changes line ends, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more
