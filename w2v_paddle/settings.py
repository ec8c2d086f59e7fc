"""How a declared setting is read from YAML, a flag or a keyword. The declarations are in `config.py`."""

import math
import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, field
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from w2v_paddle.errors import InputError, did_you_mean

_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_UNSET = ("", "~", "null", "none")


@dataclass(frozen=True)
class Declaration:
    help: str
    least: float | None
    above: float | None
    most: float | None
    needs: Mapping[str, tuple[Any, ...]]  # other settings, and the values under which this one has effect


def setting(
    default: Any,
    help: str,
    *,
    least: float | None = None,
    above: float | None = None,
    most: float | None = None,
    **needs: tuple[Any, ...],
) -> Any:
    return field(default=default, metadata={"declared": Declaration(help, least, above, most, needs)})


def declaration(of: Field[Any]) -> Declaration:
    return of.metadata["declared"]


def value_type(of: Field[Any]) -> Any:
    """The first type in the annotation: the one that text is read as."""
    return get_args(of.type)[0] if get_origin(of.type) in (Union, UnionType) else of.type


def spell(value: Any) -> str:
    """A value as users type it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _number(of: Field[Any], value: Any) -> float:
    kind, limits = value_type(of), declaration(of)
    try:
        number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else math.nan
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise InputError(f"{of.name} must be a {'whole ' * (kind is int)}number, not {value!r}.")
    if limits.least is not None and number < limits.least:
        raise InputError(f"{of.name} must be at least {limits.least:,}, not {value}.")
    if limits.above is not None and number <= limits.above:
        raise InputError(f"{of.name} must be above {limits.above:,}, not {value}.")
    if limits.most is not None and number > limits.most:
        raise InputError(f"{of.name} must be at most {limits.most:,}, not {value}.")
    return kind(number)


def _choice(name: str, value: Any, choices: Mapping[str, Any]) -> Any:
    spelt = spell(value).lower()
    if spelt not in choices:
        raise InputError(
            f"{name} must be one of {', '.join(choices)}, not {value!r}.{did_you_mean(spelt, choices)}"
        )
    return choices[spelt]


def convert(of: Field[Any], value: Any) -> Any:
    """Check a value against its declaration and give it the declared type. None means not set."""
    kind = value_type(of)
    if value is None or kind is Any or (callable(value) and "Callable" in str(of.type)):
        return value
    if isinstance(value, str) and value.lower() in _UNSET:
        return None
    if kind in (int, float):
        return _number(of, value)
    if kind is bool:
        return _choice(of.name, value, _TRUTH)
    if get_origin(kind) is Literal:
        return _choice(of.name, value, {choice: choice for choice in get_args(kind)})
    if get_origin(kind) is tuple:
        if isinstance(value, str):
            return tuple(item.strip() for item in value.split(",") if item.strip())
        return tuple(map(str, [value] if isinstance(value, os.PathLike | Real) else value))
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{of.name} must be one piece of text, not {value!r}.")
    return os.fspath(value)


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keys of a YAML file. Values stay text, so that `1e-3`, `no` and `2020` get their declared types."""
    import yaml

    try:
        text = Path(path).read_bytes()
        root = yaml.compose(text, yaml.BaseLoader)
    except FileNotFoundError:
        raise InputError(f"There is no config file {path}. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give a YAML file, or a run's config.json.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} holds no settings. Write one a line, such as `dim: 100`.")
    names = [str(key.value).lower().replace("-", "_") for key, _ in root.value]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{path} sets {twice} twice. Keep one.")
    return dict(zip(names, yaml.load(text, yaml.BaseLoader).values(), strict=True))
