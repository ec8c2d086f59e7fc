"""`w2v board`"""

import argparse
import signal
from pathlib import Path

from w2v_paddle.cli.results import add_source, load_source
from w2v_paddle.training.board import has_logs, serve, serve_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "--port", type=int, default=8040, metavar="N", help="port on 127.0.0.1 (default: 8040)"
    )


def run(args: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server stops with this process
    folder = Path(args.vectors).expanduser()
    if has_logs(folder):
        serve(folder, args.port)
    else:
        serve_vectors(load_source(args), args.port)
