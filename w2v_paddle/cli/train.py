import argparse
import json
import os
import re
from dataclasses import replace
from typing import Any

from w2v_paddle.cli.flags import add_settings, given_settings
from w2v_paddle.config import configure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    parser.add_argument("--json", action="store_true", help="print the settings and each epoch's results")


def _default_output(corpus: Any) -> str:
    first = os.fspath(corpus[0] if isinstance(corpus, list) and corpus else corpus or "")
    name = re.match(r"[\w-]*", first.partition("?")[0].replace("\\", "/").rstrip("/").rpartition("/")[2])
    return f"runs/{(name and name[0].strip('-')) or 'corpus'}"


def run(args: argparse.Namespace) -> None:
    config = configure(**given_settings(args))
    from w2v_paddle.training.trainer import train_configured

    vectors = train_configured(replace(config, output=config.output or _default_output(config.corpus)))
    if args.json and vectors.trained and "output" in vectors.trained.settings:  # only rank 0 has one
        print(json.dumps({"settings": vectors.trained.settings, "history": vectors.trained.history}))
