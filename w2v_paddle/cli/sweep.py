"""`w2v sweep`"""

import argparse
from dataclasses import asdict

from w2v_paddle.cli.flags import add_settings, given_settings
from w2v_paddle.cli.results import add_json, print_json, print_table
from w2v_paddle.config import configure
from w2v_paddle.errors import InputError
from w2v_paddle.settings import spell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--grid",
        nargs="+",
        action="extend",
        required=True,
        metavar="NAME=VALUES",
        help="such as dim=50,100 window=2,5",
    )
    add_json(parser)
    add_settings(parser)


def _grid(axes: list[str]) -> dict[str, str]:
    grid = {name.replace("-", "_"): values for name, _, values in (axis.partition("=") for axis in axes)}
    if len(grid) < len(axes) or not all(grid.values()):
        raise InputError(
            f"The grid {' '.join(axes)} must name each setting once, with values, as in dim=50,100."
        )
    return grid


def run(args: argparse.Namespace) -> None:
    from w2v_paddle.training.sweep import sweep

    grid, settings = _grid(args.grid), given_settings(args)
    settings["output"] = args.output or (args.config and configure(args.config).output) or "runs"
    trials = sweep(grid, **settings)
    if args.json:
        print_json(list(map(asdict, trials)))
        return
    tests = list(dict.fromkeys(name for trial in trials for name in trial.scores))
    rows = (
        [
            *map(spell, trial.settings.values()),
            *(f"{trial.scores[name]:.3f}" if name in trial.scores else "-" for name in tests),
            trial.error or f"{trial.seconds:.1f}",
        ]
        for trial in trials
    )
    print_table([[*grid, *tests, "seconds"], *rows])
