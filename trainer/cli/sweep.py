"""`footwork sweep`: a grid of settings and seeds, in one table and one plot."""

import argparse
from pathlib import Path

from trainer.cli.arguments import (
    add_flags,
    add_push,
    add_scoring,
    add_set,
    add_shared,
    add_workers,
    number,
)
from trainer.cli.commands import FindingError, Result, find_recipe
from trainer.config.flags import RUN_FLAGS, SKILL_FLAGS

_FLAGS = SKILL_FLAGS | {
    "engine": SKILL_FLAGS["engine"]._replace(help="mujoco (the default), warp or physx"),
    "initialize_from": RUN_FLAGS["initialize_from"],
    "results_dir": RUN_FLAGS["results_dir"],
    "run_id": RUN_FLAGS["run_id"]._replace(help="the sweep's folder name (default: sweep)"),
}


def add_sweep(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s CONFIG --vary KEY=A,B [options]"
    parser.epilog = "To carry a sweep on, or to add values or seeds, give the command again."
    add = parser.add_argument
    add("config", metavar="CONFIG", type=Path, help="a YAML recipe, such as configs/imitate.yaml")
    add(
        "--vary",
        metavar="KEY=A,B",
        action="append",
        default=[],
        help="try each of these values of a key that --set takes, or of clip; repeatable",
    )
    add(
        "--seeds",
        metavar="N",
        type=number(int, 1, 1000),
        default=3,
        help="train each setting on the seeds 1 to N (default: %(default)s)",
    )
    add("--minutes", metavar="M", type=number(float, 0.001, 1e6), help="the most for each run")
    add(
        "--jobs",
        metavar="N",
        type=number(int, 1, 4096),
        default=1,
        help="train this many side by side, each on its share of the cores (default: %(default)s)",
    )
    add_workers(parser, "train this many side by side through Ray, in place of --jobs")
    add_set(parser)
    add_flags(parser, _FLAGS)
    add("--force", action="store_true", help="train every run afresh")
    add("--resume", action="store_true", help=argparse.SUPPRESS)  # a habit; a sweep always does
    add_shared(parser, sweep)
    scoring = parser.add_argument_group("scoring each brain, as footwork eval does")
    add_scoring(scoring)
    add_push(scoring)
    parser.set_defaults(run_id="sweep")


def sweep(options: argparse.Namespace) -> Result:
    recipe = find_recipe(options.config)

    from trainer.cluster.request import Workers
    from trainer.sweeping.sweep import run_sweep
    from trainer.sweeping.tables import as_text

    result = run_sweep(
        recipe,
        *options.set,
        vary=options.vary,
        seeds=options.seeds,
        minutes=options.minutes,
        jobs=options.jobs,
        workers=Workers.asked(options.workers, options.ray_address),
        episodes=options.episodes,
        seconds=options.seconds,
        push_newtons=options.push,
        force=options.force and not options.resume,
        **{name: getattr(options, name) for name in _FLAGS},
    )
    print("", as_text(result["rows"]), "", *result["notes"], sep="\n")
    print(f"Wrote {', '.join(file.name for file in result['files'].values())}", end=" ")
    print(f"in {result['folder']}")
    runs, again = len(result["cells"]), "the same command again"
    again += ", without --force" if options.force else ""
    if left := result["unfinished"]:
        message = f"Stopped with {left} of {runs} runs to do. To carry on, give {again}."
        raise FindingError(message, result)
    if failed := result["failed"]:
        raise FindingError(f"{failed} of {runs} runs failed. To retry them, give {again}.", result)
    return result
