"""`w2v export`"""

import argparse

from w2v_paddle.cli.results import add_json, add_source, load_source, print_json, print_table
from w2v_paddle.vectors.export import EXPORT_FORMATS, check_not_overwritten, format_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "--format", help=f"{', '.join(EXPORT_FORMATS)} (default: by the output's ending, else tsv)"
    )
    parser.add_argument(
        "--output",
        required=True,
        metavar="PATH",
        help="file to write; for tsv, PATH_words.tsv and PATH_embds.tsv",
    )
    parser.add_argument("--top", type=int, metavar="N", help="write only the N most frequent words")
    parser.add_argument("--unit-length", action="store_true", help="scale each vector to length one")
    parser.add_argument("--float16", action="store_true", help="round the numbers to half precision")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    args.format = args.format or format_of(args.output)
    check_not_overwritten(args.vectors, args.output, args.format)
    written = load_source(args).export(
        args.output, args.format, top=args.top, unit_length=args.unit_length, float16=args.float16
    )
    if args.json:
        print_json(list(map(str, written)))
    else:
        print_table([str(path)] for path in written)
