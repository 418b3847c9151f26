"""Reading a recipe, from a built-in name or a TOML file with overrides, and writing one."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from rasor._errors import RasorError, first_line, warn_user
from rasor._text.files import read_text
from rasor._training.recipe_keys import bare_key, checked, named_values
from rasor._training.settings import GROUP_OF, TYPE_OF, Recipe

_BUILT_IN = Path(__file__).with_name("recipes")

Flat = dict[str, Any]  # values by their keys alone, not yet checked


def built_in_recipes() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    """Each override is `KEY=VALUE` or `GROUP.KEY=VALUE`."""
    settings = _read_settings(name)
    given: Flat = {}
    for override in overrides:
        written, equals, text = (part.strip() for part in override.partition("="))
        if not equals:
            raise RasorError(f"--set {override} has no value; write KEY=VALUE")
        key = bare_key(written)
        value = _parse_value(key, text)
        if given.get(key, value) != value:  # scripts rely on the last one winning
            warn_user(f"{key} is set twice; the later value, {text}, is used")
        given[key] = value
        settings = _changed(settings, {key: value})
    return Recipe().changed(checked(settings))


def start_from(model: str | os.PathLike[str] | None) -> list[str]:
    """The override that names this model. A `Path` is never taken for a bundled model or a Hub name."""
    return [] if model is None else [f"start_from={model if isinstance(model, str) else Path(model).absolute()}"]


def as_overrides(settings: Mapping[str, Any]) -> list[str]:
    """From Python's values, which may be in groups: `{"batches": {"epochs": 2}}`."""
    return [
        f"{name}={value if isinstance(value, str | os.PathLike) else _toml_value(value)}"
        for name, value in named_values(settings)
    ]


def as_toml(recipe: Recipe) -> str:
    """A recipe file with the keys that differ from their defaults."""
    defaults = Recipe().flat()
    tables: dict[str, list[str]] = {}
    for key, value in recipe.flat().items():
        if value != defaults[key]:
            group = GROUP_OF[key]
            tables.setdefault(group, [f"[{group}]"] if group else []).append(f"{key} = {_toml_value(value)}")
    return "\n\n".join("\n".join(lines) for lines in tables.values())


def _toml_value(value: Any) -> str:
    """TOML writes a value as JSON does, but for its tables."""
    value = msgspec.to_builtins(value) if isinstance(value, msgspec.Struct) else value
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{json.dumps(key)} = {_toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml_value, value))}]"
    return json.dumps(os.fspath(value) if isinstance(value, os.PathLike) else value, default=float)


def _changed(settings: Flat, changes: Flat) -> Flat:
    """A key that is given a value is no longer automatic."""
    if isinstance(settings.get("auto"), list):
        settings = settings | {"auto": [key for key in settings["auto"] if key not in list(changes)]}
    if isinstance(changes.get("auto"), list):
        changes = changes | {"auto": [bare_key(name) if isinstance(name, str) else name for name in changes["auto"]]}
    return settings | changes


def _parse_value(key: str, value: str) -> Any:
    if TYPE_OF[key] is str:
        return value
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return value


def _read_settings(name: str) -> Flat:
    path = _BUILT_IN / f"{name}.toml" if name in built_in_recipes() else Path(name)
    if not path.is_file():
        raise RasorError(f"there is no recipe {name}; give a TOML file or one of: {', '.join(built_in_recipes())}")
    try:
        tables = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = first_line(error).replace("Cannot overwrite a value", "a key is given twice")
        raise RasorError(f"{path} is not valid TOML: {cause}") from error
    base = tables.pop("extends", None)
    if base is not None and base not in built_in_recipes():
        raise RasorError(f"{path} extends {base}; name one of: {', '.join(built_in_recipes())}")
    settings: Flat = {}
    for written, value in named_values(tables):
        key = bare_key(written)
        if key in settings:
            raise RasorError(f"{path} gives {key} twice, on its own and under [{GROUP_OF[key]}]; remove one of them")
        settings[key] = value
    return _changed(_read_settings(base) if base else {}, settings)
