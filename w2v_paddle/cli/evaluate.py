"""`w2v evaluate`"""

import argparse
from collections.abc import Iterator

from w2v_paddle.cli.results import add_json, add_method, add_source, load_source, print_json, print_table
from w2v_paddle.vectors.evaluation import NAMED_SETS, Analogies, AnalogyScore, Score, read_test_sets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "sets",
        nargs="+",
        metavar="SET",
        help=f"a file or URL, or a name to download: {', '.join(NAMED_SETS)}",
    )
    parser.add_argument("--beside", nargs="+", default=[], metavar="VECTORS", help="more vectors to score")
    parser.add_argument("--top", type=int, metavar="N", help="use only the N most frequent words")
    add_method(parser)
    add_json(parser)


def _rows(score: Score) -> Iterator[tuple[str, str]]:
    yield "  all", str(score)
    if isinstance(score, AnalogyScore):
        yield from ((f"  {name}", str(tally)) for name, tally in score.groups.items())
        if len(score.sections) > 1:
            yield from ((f"    {name}", str(tally)) for name, tally in score.sections.items())


def run(args: argparse.Namespace) -> None:
    sets = read_test_sets(args.sets)
    scores: dict[str, dict[str, Score]] = {}
    for source in (args.vectors, *args.beside):
        vectors = load_source(args, source)
        scores[source] = {
            name: test.score(vectors, args.top, args.method)
            if isinstance(test, Analogies)
            else test.score(vectors, args.top)
            for name, test in sets.items()
        }
    if args.json:
        print_json({source: {name: each[name].to_json() for name in sets} for source, each in scores.items()})
        return
    for name in sets:
        lines = zip(*(_rows(each[name]) for each in scores.values()), strict=True)
        print_table([[name, *scores], *([line[0][0], *(cell for _, cell in line)] for line in lines)])
