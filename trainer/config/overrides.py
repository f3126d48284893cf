"""Flags and `--set` assignments, as values for keys of the config."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from animation.errors import InputError, suggest
from animation.files import schema
from animation.files.tree import Key, Tree
from trainer.config.assignments import Override, read_assignment
from trainer.config.behavior import BehaviorSettings
from trainer.config.flags import FLAGS, read_pairs, spelled
from trainer.config.settings import RunConfig
from trainer.config.skill import SkillSettings

_SCENE = ("skill", "scene")


def read_overrides(
    assignments: Sequence[str],
    flags: Mapping[str, Any],
    behaviors: Sequence[str],
    covers_unlisted: bool = False,
) -> list[Override]:
    """Later ones win. A flag that is None was not given."""
    given = [read_assignment(text) for text in assignments]
    given += [_read_flag(name, value) for name, value in flags.items() if value is not None]
    return [
        Override(key, with_files_resolved(value, [Path.cwd()], key))
        for short_key, value in given
        for key in _full_keys(short_key, value.origin, behaviors, covers_unlisted)
    ]


def apply_overrides(tree: Tree, overrides: Sequence[Override]) -> Tree:
    file = tree
    for key, value in overrides:
        # `scene: FILE` is short for a block, and setting one of its keys must keep the file.
        if key[-3:-1] == _SCENE and (short := tree.find(key[:-1])) and isinstance(short.value, str):
            tree = tree.with_value((*key[:-1], "file"), short)
        present = tree.find(key)
        tree = tree.with_value(key, present.overlaid(value) if present else value)
    for name in behaviors.children if (behaviors := tree.find(("behaviors",))) else ():
        tree = _with_batch_within_buffer(tree, file, ("behaviors", name))
    return tree


def _with_batch_within_buffer(tree: Tree, file: Tree, behavior: Key) -> Tree:
    """A command that shrinks a skill's buffer goes on working when its recipe's batch grows."""
    batch, buffer = ((*behavior, "hyperparameters", key) for key in ("batch_size", "buffer_size"))
    size, room = tree.plain_at(batch), tree.plain_at(buffer)
    only_buffer_is_set = size == file.plain_at(batch) and room != file.plain_at(buffer)
    is_too_big = isinstance(size, int) and isinstance(room, int | float) and size > room
    if only_buffer_is_set and is_too_big and tree.find((*behavior, "skill")):
        return tree.with_value(batch, Tree(room, tree.origin))
    return tree


def with_files_resolved(tree: Tree, folders: Sequence[Path], key: Key = ()) -> Tree:
    """Makes a skill's files absolute. What is no file in any of `folders` may be a name."""
    in_behavior = key[1:] if key[:1] == ("default_settings",) else key[2:]
    names_a_file = in_behavior[:2] in (
        ("skill", "motions"),
        ("skill", "character"),
        _SCENE,
    ) and all(part == "file" or isinstance(part, int) for part in in_behavior[2:])
    names_a_file |= in_behavior == ("skill", "coach", "skills_from")
    if names_a_file and isinstance(tree.value, str):
        for folder in folders:
            file = _existing_file(folder, tree.value)
            if not file and in_behavior[:2] == _SCENE:  # a SOG may be named by its folder
                file = _existing_file(folder, f"{tree.value}/meta.json")
            if file:
                return Tree(str(file), tree.origin)
    return tree.with_children(lambda name, child: with_files_resolved(child, folders, (*key, name)))


def _existing_file(folder: Path, text: str) -> Path | None:
    # A recipe written on Windows has to work for a colleague elsewhere.
    for spelling in (text, text.replace("\\", "/")):
        try:
            if (file := folder / Path(spelling).expanduser()).is_file():
                return file.parent.resolve() / file.name
        except (OSError, RuntimeError):
            continue
    return None


def _read_flag(name: str, value: Any) -> Override:
    flag = FLAGS[name]
    if flag.metavar is None:
        return Override(tuple(flag.key.split(".")), Tree(value, spelled(name)))
    words = [str(word) for word in value] if flag.takes != "one" else [str(value)]
    origin = " ".join(f"{spelled(name)} {word}" for word in words)
    data: Any = words[0] if flag.takes == "one" else words
    if flag.takes == "pairs":
        data = read_pairs(name, words)
    return Override(tuple(flag.key.split(".")), Tree.of(data, origin))


def _full_keys(
    key: tuple[str, ...], origin: str, behaviors: Sequence[str], covers_unlisted: bool
) -> Iterator[tuple[str, ...]]:
    """A key may start at the top, in every behaviour, or in every behaviour's skill block."""
    first = key[0]
    if first == "behaviors" and len(key) > 1 and key[1] not in behaviors:
        raise InputError(
            f"{origin}: no behaviour is named '{key[1]}'. {suggest(key[1], behaviors)}"
        )
    if not behaviors and (first == "skill" or first in SkillSettings.model_fields):
        raise InputError(f"{origin} is for a skill. Name its config, such as configs/imitate.yaml.")
    if first in RunConfig.model_fields:
        yield key
    elif first in BehaviorSettings.model_fields:
        yield from (("behaviors", name, *key) for name in behaviors)
        if covers_unlisted and first != "skill":
            yield ("default_settings", *key)
    elif first in SkillSettings.model_fields:
        yield from (("behaviors", name, "skill", *key) for name in behaviors)
    else:
        raise InputError(f"{origin}: '{first}' is an unknown key. {_nearest_key(key)}")


def _nearest_key(key: tuple[str, ...]) -> str:
    homes = [*schema.homes_of(key[0], BehaviorSettings), *schema.homes_of(key[0], RunConfig)]
    if homes:
        return f"Did you mean '{'.'.join(map(str, (*homes[0], *key)))}'?"
    blocks = (RunConfig, BehaviorSettings, SkillSettings)
    return suggest(key[0], {name for block in blocks for name in block.model_fields})
