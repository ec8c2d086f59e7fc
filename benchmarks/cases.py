"""What a row of the benchmark is, and how each of its three programs is timed in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import dedent

from common import ROOT

REPEATS, SECONDS_WORTH_REPEATING = 3, 2.5  # a quick program counts its best run
# A child's peak memory starts from its parent's, so programs are measured through this.
SMALL_PARENT = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print("", time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""
SCRIPT = """
{before}
import time as _time
_began = _time.perf_counter()
{timed}
print("timed", _time.perf_counter() - _began, flush=True)
{after}
"""


@dataclass(frozen=True)
class Script:
    """A program as its users would write it. Only `timed` counts as the call; all of it as a command."""

    before: str
    timed: str
    after: str = ""

    def arguments(self):
        parts = {name: dedent(part) for name, part in vars(self).items()}
        return sys.executable, "-c", SCRIPT.format(**parts)


@dataclass(frozen=True)
class Floor:
    """Work that a row cannot do without. A command must also start Python and make the imports."""

    work: str
    imports: str
    script: Script


@dataclass(frozen=True)
class Case:
    """Each program runs in an empty folder. There `judge` finds its files, `printed.txt` and `notes.txt`."""

    feature: str
    input: str
    command: tuple | None  # the arguments of `w2v`
    python: Script | None
    peer: str
    peer_program: Script | tuple
    judge: Callable[[Path], str] = field(default=lambda folder: "")
    needs: tuple[Callable[[], object], ...] = ()  # each makes an input file, if this case is run
    floor: Floor | None = None

    @property
    def name(self):
        return f"{self.feature}: {self.input}"


@dataclass(frozen=True)
class Measured:
    whole: float  # seconds, with the start of Python and the imports
    call: float | None
    megabytes: float
    accuracy: str


def _once(arguments, judge):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        done = subprocess.run(
            [sys.executable, "-c", SMALL_PARENT, *map(str, arguments)],
            cwd=folder,
            # No corpus is cached; kernels and bytecode are.
            env=os.environ | {"W2V_CACHE": cache, "PYTHONDONTWRITEBYTECODE": ""},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{json.dumps(list(map(str, arguments)))} failed:\n{done.stderr[-3000:]}")
        *lines, last = done.stdout.splitlines()
        calls = [float(line.split()[1]) for line in lines if line.startswith("timed ")]
        printed = "\n".join(line for line in lines if not line.startswith("timed "))
        Path(folder, "printed.txt").write_text(printed)
        Path(folder, "notes.txt").write_text(done.stderr)
        whole, megabytes = map(float, last.split())
        return Measured(whole, calls[0] if calls else None, megabytes, judge(Path(folder)))


def _kernels():
    return set(ROOT.glob("w2v_paddle/**/*.nbc"))


def measure(program, judge=lambda folder: ""):
    """`program` is a Script, or a command with its arguments."""
    arguments, compiled = program.arguments() if isinstance(program, Script) else program, _kernels()
    runs = [_once(arguments, judge)]
    if _kernels() != compiled:  # only the first run after an install compiles
        runs = [_once(arguments, judge)]
    while len(runs) < REPEATS and sum(run.whole for run in runs) < SECONDS_WORTH_REPEATING:
        runs.append(_once(arguments, lambda folder: ""))
    call = runs[0].call and min(run.call for run in runs)
    return replace(runs[0], whole=min(run.whole for run in runs), call=call)
