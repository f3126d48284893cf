"""What each command does. Each prints for people, and returns what `--json` prints."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from animation.errors import InputError, suggest
from trainer import bundled
from trainer.cli.policy import find_policy, open_policy
from trainer.cli.start_up import importing
from trainer.cli.table import format_table
from trainer.config.flags import FLAGS

Result = dict[str, Any]
Command = Callable[[Namespace], Result]


class FindingError(Exception):
    """A command ran to its end and found a fault. It exits with 1, and prints `result` too."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result


def train(options: Namespace) -> Result:
    with importing():
        from trainer.cluster.request import Workers
        from trainer.config.loading import load_config, merged_tree
        from trainer.runs.folder import check_run

    flags = {name: getattr(options, name) for name in FLAGS}
    recipe = options.config and find_recipe(options.config)
    workers = Workers.asked(options.workers, options.ray_address)
    if options.stock and workers:
        raise InputError("--stock cannot use workers. Leave out --workers and --ray-address.")
    if options.stock:
        from trainer.stock.training import train_with_stock

        debug = ["debug=true"] if options.debug else []
        return train_with_stock(merged_tree(recipe, *options.set, *debug, **flags), options.minutes)
    config = load_config(recipe, *options.set, **flags)
    config.debug = options.debug = bool(options.debug or config.debug)
    check_run(config)
    if config.checkpoint_settings.resume and config.choices:
        print("Resuming with", *dict.fromkeys(choice.source for choice in config.choices))

    with importing():
        from trainer.training import run

    return run.train(
        config, minutes=options.minutes, started_at=options.started_at, workers=workers
    )


def evaluate(options: Namespace) -> Result:
    from trainer.cli.arguments import scene_of  # it imports this module

    with importing():
        from trainer.runs.locating import find_brain

    made_elsewhere = find_policy(options.brain, options)
    if options.set and not made_elsewhere:
        raise InputError("--set is for the --clip of a policy made elsewhere. Leave it out.")
    brain = made_elsewhere or find_brain(options.brain)
    make_folders_for(options.record, options.sheet)

    with importing():
        from trainer.evaluation import scoring

    scorecard = scoring.score_brain(
        brain,
        episodes=options.episodes,
        seconds=options.seconds,
        seed=options.seed,
        engine=options.engine,
        push_newtons=options.push,
        record=options.record,
        sheet=options.sheet,
        editor_port=options.editor_port,
        timeout_s=options.timeout_wait,
        difficulty=options.difficulty,
        drills=options.drill,
        loose_props=options.props,
        scene=scene_of(options),
        football=options.football,
        policy=open_policy(brain, options) if made_elsewhere else None,
    )
    report(str(brain), scorecard, options)
    return scorecard


def export(options: Namespace) -> Result:
    from trainer.runs.locating import find_run

    if options.protomotions:
        return _export_for_protomotions(options)
    if options.unity or options.unreal:
        from trainer.game_projects import export_to_projects

        if options.output:
            raise InputError("With --unity or --unreal, the brain goes there. Leave out --output.")
        folders = export_to_projects(options.run, options.unity, options.unreal, options.force)
        return {"files": folders}
    if options.run is None:
        raise InputError("Name a run to export, or a game's project with --unity or --unreal.")
    try:
        folder = find_run(options.run)
    except InputError as error:
        if not options.output:
            hint = "To copy a brain of exports/, add --output FILE.onnx."
            raise InputError(f"{error} {hint}") from None
        files = [_copy_brain(options.run, options.output)]
    else:
        make_folders_for(options.output)

        from trainer.training import run

        files = run.export_run(folder, output=options.output)
    for file in files:
        print(f"Wrote {file}")
    return {"files": files}


def _export_for_protomotions(options: Namespace) -> Result:
    from trainer.runs.locating import find_brain

    if options.unity or options.unreal or options.output:
        raise InputError("With --protomotions, leave out --unity, --unreal and --output.")
    if options.run is None:
        raise InputError("Name the tracker to export, such as exports/g1_walk.")
    brain = find_brain(options.run)

    from trainer.policies.protomotions_export import export_tracker

    files = export_tracker(brain, options.protomotions)
    for file in files:
        print(f"Wrote {file}")
    return {"files": files}


def _copy_brain(text: str, output: Path) -> Path:
    """Writes the whole brain, with the files that go beside it, as a run's export does."""
    from trainer.runs.locating import brain_name, find_brain

    file = find_brain(text)
    path = output / f"{brain_name(file)}.onnx" if output.is_dir() else output

    from animation.files.atomic import write_atomically
    from trainer.evaluation.brain_file import BrainFile, card_bytes
    from trainer.runs.folder import CHARACTER_FILE
    from trainer.runs.skins import copy_skin

    content = file.read_bytes()
    card = card_bytes(BrainFile(file, content).card)
    write_atomically(path, content)
    write_atomically(path.with_name(CHARACTER_FILE), card)
    copy_skin(file.parent, path.parent)
    return path


def check(options: Namespace) -> Result:
    from trainer.config.verdict import judge_config
    from trainer.stock.environment import stock_python

    verdict = judge_config(find_recipe(options.config), *options.set)
    is_stock = verdict["trainer"] == "stock"
    if is_stock and not stock_python():
        verdict["notes"].append("The real ML-Agents is not installed yet: 'footwork setup-stock'.")
    if not options.json:
        trainer = (
            "The real ML-Agents trains it: add --stock." if is_stock else "Footwork trains it."
        )
        lines = verdict["reasons"] + verdict["notes"]
        print(f"{options.config} is valid. {trainer}", *lines, sep="\n  ")
    return verdict


def serve(options: Namespace) -> Result:
    from trainer.config.loading import merged_tree
    from trainer.runs.interrupts import Interrupts

    tree = merged_tree(find_recipe(options.config), *options.set)

    from trainer.serving import ragdolls, serve

    served = ragdolls.Ragdolls.from_config(tree, options.characters)
    with Interrupts() as interrupts:
        return serve.serve(served, options.port, lambda: interrupts.requested)


def setup_stock(options: Namespace) -> Result:
    from trainer.stock.environment import set_up_stock

    python = set_up_stock(afresh=options.force)
    print(f"The real ML-Agents is ready for --stock. Its Python is {python}")
    return {"python": python}


def find_recipe(path: Path) -> Path:
    if path.exists():
        return path
    if shipped := bundled.bundled_copy(path):
        print(f"There is no {path} here, so this is the bundled recipe: {shipped}")
        return shipped
    recipes = {*bundled.CONFIGS.glob("*.yaml"), *Path(bundled.CONFIGS.name).glob("*.yaml")}
    names = {f"{bundled.CONFIGS.name}/{recipe.name}" for recipe in recipes}
    raise InputError(f"{path} does not exist. {suggest(path.as_posix(), names)}")


def make_folders_for(*files: Path | None) -> None:
    """Before the work, so that a folder that cannot be made does not cost its result."""
    for file in filter(None, files):
        file.parent.mkdir(parents=True, exist_ok=True)


def report(title: str, result: Result, options: Namespace) -> None:
    if not options.json:
        print(title, format_table(result), sep="\n")
