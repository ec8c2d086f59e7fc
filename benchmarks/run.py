"""Time every feature through the command and through Python, beside its peer; the worst ratio comes first.

usage: W2V_DATA=FOLDER python benchmarks/run.py [--list] [--write] [PATTERN ...]

The rows are declared in the `*_cases.py` files. Each row's last result is kept in the cache, for --write.
"""

import argparse
import json
import re
import sys
from dataclasses import asdict
from functools import cache
from importlib import import_module
from pathlib import Path

import report
from cases import Script, measure

from w2v_paddle.files import cache_folder

GROUPS = sorted((path.stem for path in Path(__file__).parent.glob("*_cases.py")), reverse=True)
RESULTS = cache_folder("benchmarks") / "results.json"


def measure_floor(floor):
    call = measure(floor.script).call
    return {"work": floor.work, "call": call, "whole": call + measure(Script(floor.imports, "")).whole}


def result_of(case, measure_peer):
    for make in case.needs:
        make()
    command = case.command and (sys.executable, "-m", "w2v_paddle", *case.command)
    ours = {"command": command, "python": case.python}
    return {
        "feature": case.feature,
        "input": case.input,
        "peer_name": case.peer,
        "peer": asdict(measure_peer(case.peer_program, case.judge)),
        **{name: asdict(measure(program, case.judge)) for name, program in ours.items() if program},
        "floor": case.floor and measure_floor(case.floor),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*", default=[""], help="run only the rows whose names match")
    parser.add_argument("--list", action="store_true", help="name the rows, and run none")
    parser.add_argument("--write", action="store_true", help="rewrite the table and the chart in docs/")
    args, measure_peer = parser.parse_args(), cache(measure)
    cases = [case for group in GROUPS for case in import_module(group).cases()]
    chosen = [case for case in cases if any(re.search(pattern, case.name) for pattern in args.patterns)]
    if args.list:
        print(*(case.name for case in chosen), sep="\n")
        return
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for case in chosen:
        results[case.name] = result_of(case, measure_peer)
        RESULTS.write_text(json.dumps(results))
        print(*report.row(results[case.name]).values(), sep=" | ", file=sys.stderr, flush=True)
    for table in report.TABLES.values():
        print(table([results[case.name] for case in chosen]), end="\n\n")
    if args.write:
        report.write([results[case.name] for case in cases if case.name in results])


if __name__ == "__main__":
    main()
