"""`footwork compose`: its arguments, and what it says."""

from argparse import ArgumentParser, Namespace

from trainer.cli.arguments import add_shared, number, output
from trainer.cli.commands import Result, make_folders_for

_TEMPERATURE = 0.3  # DeepMimic's


def add_compose(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", metavar="RUN", nargs="+", help="the folder or id of each skill's run")
    add(
        "-o",
        "--output",
        metavar="FILE.onnx",
        type=output(".onnx"),
        required=True,
        help="the brain to write, best in a folder of its own",
    )
    add(
        "--temperature",
        metavar="T",
        type=number(float, 0.001, 100.0),
        default=_TEMPERATURE,
        help="lower keeps to the safest skills, higher mixes them more (default: %(default)s)",
    )
    add_shared(parser, _compose)


def _compose(options: Namespace) -> Result:
    from trainer.runs.locating import find_run

    runs = [find_run(text) for text in options.runs]
    make_folders_for(options.output)

    from trainer.composing import compose

    skills = compose(runs, options.output, options.temperature)
    print(f"Wrote {options.output}, with the skills {', '.join(skills)}.")
    return {"files": [options.output], "skills": skills}
