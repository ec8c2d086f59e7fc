"""Time every feature through the command and through Python, beside its peer; the worst ratio comes first.

usage: W2V_DATA=FOLDER python benchmarks/run.py [--list] [PATTERN ...]
"""

import argparse
import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from cases import measure

GROUPS = sorted(path.stem for path in Path(__file__).parent.glob("*_cases.py"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*", default=[""], help="run only the rows whose names match")
    parser.add_argument("--list", action="store_true")
    args, peer_of = parser.parse_args(), cache(measure)
    for case in (case for group in GROUPS for case in import_module(group).cases()):
        if not any(re.search(pattern, case.name) for pattern in args.patterns):
            continue
        print(case.name, flush=True)
        if args.list:
            continue
        for make in case.needs:
            make()
        print("  peer   ", peer_of(case.peer_program, case.judge), flush=True)
        if case.command:
            print("  command", measure((sys.executable, "-m", "w2v_paddle", *case.command), case.judge))
        if case.python:
            print("  python ", measure(case.python, case.judge), flush=True)


if __name__ == "__main__":
    main()
