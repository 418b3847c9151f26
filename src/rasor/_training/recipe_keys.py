"""Checking a recipe's keys and values as users write them."""

import difflib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import inspect

from rasor._errors import RasorError, first_line
from rasor._models.registry import OBJECTIVES
from rasor._training.settings import GROUP_OF, GROUPS, SOURCE_KINDS, TYPE_OF, MixSource

_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def named_values(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each value under its key, or under `group.key` if it is in a table."""
    for name, value in settings.items():
        if isinstance(value, Mapping) and name not in GROUP_OF:
            if name not in GROUPS:
                raise RasorError(_no_such_group(name))
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        elif isinstance(value, Mapping):
            raise RasorError(f"{name} is a key, not a group; {_its_place(name)}")
        else:
            yield name, value


def bare_key(name: str) -> str:
    """The key that `key` or `group.key` stands for."""
    group, _, key = name.rpartition(".")
    if group and group not in GROUPS:
        raise RasorError(
            f"a recipe has no group {group}; {_its_place(key)}" if key in GROUP_OF else _no_such_group(group)
        )
    if group and (key == "extends" or GROUP_OF.get(key, group) != group):
        raise RasorError(f"{key} is not in the group {group}; {_its_place(key)}")
    if not group and key in GROUPS:
        raise RasorError(f"{key} is a group, not a key; its keys are {', '.join(GROUPS[key])}")
    if key not in GROUP_OF:
        close = difflib.get_close_matches(key.lower(), GROUP_OF, n=1)
        others = (
            f"the keys of {group} are {', '.join(GROUPS[group])}" if group else f"the keys are {', '.join(GROUP_OF)}"
        )
        raise RasorError(f"a recipe has no key {name}; {f'did you mean {close[0]}?' if close else others}")
    return key


def checked(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Each value in its key's type."""
    values = {}
    for key, value in flat.items():
        try:
            values[key] = msgspec.convert(value, TYPE_OF[key], strict=False)
        except msgspec.ValidationError as error:
            if key == "sources":
                raise _bad_source(error) from error
            raise _bad_value(key, value) from error
        if key == "objective" and value not in OBJECTIVES:
            raise _bad_value(key, value)
    return values


def _no_such_group(name: str) -> str:
    close = difflib.get_close_matches(str(name).lower(), GROUPS, n=1)
    cure = f"did you mean {close[0]}?" if close else f"the groups are {', '.join(GROUPS)}"
    return f"a recipe has no group {name}; {cure}"


def _its_place(key: str) -> str:
    group = GROUP_OF.get(key)
    return f"write it under [{group}], or as {group}.{key}" if group else f"write {key} above the first [group]"


def _bad_value(key: str, value: Any) -> RasorError:
    wanted = f"one of {', '.join(OBJECTIVES)}" if key == "objective" else _in_words(inspect.type_info(TYPE_OF[key]))
    return RasorError(f"{key} cannot be {json.dumps(value, default=str, ensure_ascii=False)[:60]}; give {wanted}")


def _bad_source(error: msgspec.ValidationError) -> RasorError:
    keys, kinds = ", ".join(MixSource.__struct_fields__), ", ".join(SOURCE_KINDS)
    return RasorError(
        f"sources is not right ({first_line(error)}); give a list of tables with the keys {keys}, "
        f"where kind is one of {kinds}"
    )


def _in_words(kind: inspect.Type) -> str:
    match kind:
        case inspect.IntType() | inspect.FloatType():
            bounds = [(words, getattr(kind, name)) for name, words in _BOUNDS.items()]
            limits = " and ".join(f"{words} {bound:,.10g}" for words, bound in bounds if bound is not None)
            return f"a {'whole ' if isinstance(kind, inspect.IntType) else ''}number that is {limits}"
        case inspect.LiteralType():
            return f"one of {', '.join(map(str, kind.values))}"
        case inspect.VarTupleType():
            return f"a list in square brackets, with each item {_in_words(kind.item_type)}"
        case inspect.TupleType():
            return "a pair of whole numbers above 0, such as [3, 96]"
        case inspect.UnionType():
            return _in_words(kind.types[0])
        case inspect.BoolType():
            return "true or false"
    return "text in quotes"
