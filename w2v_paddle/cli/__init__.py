"""The `w2v` command. Each subcommand is a module here, with `add_arguments(parser)` and `run(args)`."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from w2v_paddle.console import report_error
from w2v_paddle.errors import InputError, did_you_mean

COMMANDS = {
    "train": "train vectors on a corpus",
    "inspect": "show what training would see in a corpus",
    "similar": "list the nearest neighbours of words",
    "analogy": "answer: A is to B as C is to what?",
    "similarity": "give the cosine of two words",
    "odd": "pick the word that does not belong",
    "senses": "split an ambiguous word into its senses",
    "compare": "list the words that moved most between two runs",
    "evaluate": "score vectors on analogies and rated pairs",
    "sweep": "train and score over a grid of settings",
    "plot": "draw words by t-SNE or PCA",
    "board": "open a run in VisualDL",
    "embed": "turn each text of a file into one vector",
    "duplicates": "learn which questions are duplicates, or find them",
    "categorize": "learn the categories of documents",
    "predict": "apply a saved duplicates or categorize model to new rows",
    "export": "write vectors in another tool's format",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _overview() -> str:
    rows = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    return f"usage: w2v COMMAND [options]\n\nWord vectors on PaddlePaddle.\n\ncommands:\n{rows}"


def _run(name: str, arguments: Sequence[str]) -> None:
    if name not in COMMANDS:
        raise InputError(f"There is no command {name!r}.{did_you_mean(name, COMMANDS)} See `w2v --help`.")
    command = import_module(f"{__name__}.{name}")
    parser = _Parser(prog=f"w2v {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    args, unknown = parser.parse_known_intermixed_args(arguments)
    if unknown:
        flag = unknown[0].partition("=")[0]
        hint = did_you_mean(flag, parser._option_string_actions)
        raise InputError(f"`w2v {name}` does not take {flag}.{hint} See `w2v {name} --help`.")
    command.run(args)


def run_command(argv: Sequence[str]) -> int:
    name, *arguments = argv or ["--help"]
    try:
        if name in ("-h", "--help"):
            print(_overview())
        else:
            _run(name, arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        report_error(error)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def main(*command: str) -> NoReturn:
    """As the whole of a process, in which searching the libraries' objects for cycles would take 0.2 s."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    sys.exit(run_command([*command, *sys.argv[1:]]))
