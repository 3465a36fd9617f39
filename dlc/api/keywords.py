"""Sorts a library call's keyword options into the dataclasses that they belong to."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from dlc.errors import DlcError, suggestion


def split_options(options: Mapping[str, Any], *kinds: type) -> list[Any]:
    """One instance of each dataclass, made from the options that name its fields."""
    names = [[field.name for field in fields(kind)] for kind in kinds]
    known = [name for of_kind in names for name in of_kind]
    for name in options:
        if name not in known:
            raise DlcError(f'there is no option "{name}"{suggestion(name, known)}')
    return [
        kind(**{name: options[name] for name in of_kind if name in options})
        for kind, of_kind in zip(kinds, names)
    ]
