"""A flag for each setting, made from its declaration."""

import argparse
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from w2v_paddle.config import DEFAULTS_OF, SETTINGS
from w2v_paddle.errors import InputError
from w2v_paddle.settings import declaration, spell, value_type


def describe_default(name: str) -> str:
    usual = SETTINGS[name].default
    others = (
        f"{spell(values[name])} for {choice}" for (_, choice), values in DEFAULTS_OF.items() if name in values
    )
    return "; ".join([*([] if usual in (None, ()) else [spell(usual)]), *others])


def add_settings(parser: argparse.ArgumentParser, names: Iterable[str] = SETTINGS) -> None:
    parser.add_argument("places", nargs="*", metavar="CORPUS", help="the same as --corpus")
    parser.add_argument("--config", metavar="FILE", help="YAML file of settings; flags override it")
    for name in names:
        declared, flag = SETTINGS[name], name.replace("_", "-")
        kind, text = value_type(declared), declaration(declared).help
        if default := describe_default(name):
            text += f" (default: {default})"
        how: dict[str, Any] = {"metavar": {int: "N", float: "X"}.get(kind, "TEXT")}
        if kind is bool:
            how = {"nargs": "?", "const": True, "metavar": "BOOL"}
            parser.add_argument(
                f"--no-{flag}", dest=name, action="store_const", const=False, help=argparse.SUPPRESS
            )
        elif get_origin(kind) is Literal:
            how["metavar"] = "{" + ",".join(get_args(kind)) + "}"
        elif get_origin(kind) is tuple or name == "corpus":
            how |= {"nargs": "+", "action": "extend"}
        parser.add_argument(f"--{flag}", help=text, **how)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `configure`. A lone value of a list flag is passed as text, so that `a,b` is split."""
    if args.places and args.corpus:
        raise InputError(f"The corpus is given twice: by --corpus, and as {args.places[0]}. Leave one out.")
    flags = {name: getattr(args, name, None) for name in ("config", *SETTINGS)}
    flags["corpus"] = args.corpus or args.places or None
    return {
        name: value[0] if isinstance(value, list) and len(value) == 1 else value
        for name, value in flags.items()
        if value is not None
    }
