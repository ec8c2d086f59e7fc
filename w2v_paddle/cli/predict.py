"""`w2v predict`"""

import argparse

from w2v_paddle.cli.results import print_table
from w2v_paddle.cli.task_flags import add_file, print_json_lines, reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="RUN", help="a saved model, or an output folder for its newest")
    add_file(parser, "the rows to answer for", "the columns of the texts, if not named as in training")


def run(args: argparse.Namespace) -> None:
    from w2v_paddle.tasks.model_folder import load_model

    answers = load_model(args.model).predict(args.file, **reading(args))
    if args.json:
        print_json_lines(answers)
        return
    for answer in answers:
        if "score" in answer:
            print_table([[f"{answer['score']:.3f}", "duplicate" if answer["duplicate"] else "different"]])
        else:
            print_table([["; ".join(answer["categories"])]])
