"""The fields to fill, from a dict or a TOML file."""

import hashlib
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from rasor._data import extracted
from rasor._data.cells import plain_name
from rasor._errors import RasorError, first_line
from rasor._fields.sums.equations import Equation, read_equations
from rasor._text.files import read_text
from rasor._text.words import encodable, has_words
from rasor._values.strings import choice_finder, pattern_finder
from rasor._values.types import FINDERS, NUMERIC, ValueType

Fields = Mapping[str, str | Mapping[str, Any]] | str | os.PathLike[str]

JUDGED = YES_NO, CATEGORY, CLAUSE = extracted.JUDGED
TYPES = ("text", *FINDERS, "choice", "pattern", *JUDGED)
READY = {name: Path(__file__).with_name("ready") / f"{name}.toml" for name in ("invoice", "receipt", "contract")}
MOST_FIELDS, MOST_COLUMNS = 500, 50
LARGEST_FILE = 2**20
_TOML_EXAMPLE = 'the fields come first, in a TOML file with lines such as total = "What is the total?"'
_OTHER_NAMES = {"regex": "pattern", "choices": "choice", "categories": CATEGORY}
_OTHER_NAMES |= dict.fromkeys(("yes/no", "yes-no", "yesno", "bool", "boolean"), YES_NO)
_KEY_OF_A_TYPE = {"choice": "choices", "pattern": "pattern", CATEGORY: "categories"}
_Choice = Annotated[str, Meta(pattern=r"\S", max_length=200)]
_SOME_CATEGORIES = Meta(min_length=2, max_length=50)
_Described = Annotated[dict[_Choice, Annotated[str, Meta(max_length=1000)]], _SOME_CATEGORIES]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    question: Annotated[str, Meta(max_length=20_000)] = ""
    type: str | None = None
    many: bool = False
    choices: Annotated[list[_Choice], Meta(min_length=1, max_length=1000)] | None = None
    pattern: Annotated[str, Meta(min_length=1)] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    min_score: Annotated[float, Meta(ge=0, le=1)] | None = None
    equals: Annotated[str, Meta(max_length=500)] | None = None
    rows: Annotated[dict[str, Any], Meta(min_length=1, max_length=MOST_COLUMNS)] | None = None
    categories: Annotated[list[_Choice], _SOME_CATEGORIES] | _Described | None = None


class Field(NamedTuple):
    name: str
    settings: Settings
    type: ValueType | None  # None: any span
    columns: tuple["Field", ...] = ()  # of a `rows` field

    @property
    def type_name(self) -> str:
        return self.type.name if self.type else "rows" if self.columns else self.judged_kind or "text"

    @property
    def judged_kind(self) -> str:
        """Its type, if that is one of `JUDGED`."""
        return self.settings.type if self.settings.type and self.settings.type in JUDGED else ""

    @property
    def asks_the_reader(self) -> bool:
        """The judge alone answers a yes or no, and a category."""
        return self.judged_kind in ("", CLAUSE)

    @property
    def categories(self) -> dict[str, str | None]:
        """Each with its description, if it has one."""
        given = self.settings.categories or ()
        return {name: given[name] or None if isinstance(given, dict) else None for name in given}

    @property
    def is_read_as_a_list(self) -> bool:
        return self.settings.many and not self.judged_kind

    @property
    def is_one_span(self) -> bool:
        """Only such a field is filled by the ranker."""
        return not (self.settings.many or self.columns or self.judged_kind)

    @property
    def asked(self) -> str:
        """The same for two fields that the reader answers alike."""
        return hashlib.sha256(ascii(self.settings).encode()).hexdigest()[:16]

    def __reduce__(self) -> tuple[Any, ...]:
        """Its type holds compiled finders, so another process makes it again."""
        return _field, (self.name, msgspec.to_builtins(self.settings))


def read_fields(given: Fields) -> list[Field]:
    if isinstance(given, str | os.PathLike):
        parsed = _read_toml(Path(given))
        try:
            return read_fields(parsed)
        except RasorError as error:
            raise RasorError(f"{given}: {error}") from None
    if not isinstance(given, Mapping):
        raise RasorError(f"the fields are a dict or the path of a TOML file, not {type(given).__name__}")
    if not 0 < len(given) <= MOST_FIELDS:
        raise RasorError(
            f'there are {len(given)} fields; give 1 to {MOST_FIELDS}, such as total = "What is the total?"'
        )
    fields = []
    for name, settings in given.items():
        if not isinstance(name, str) or not has_words(name) or len(name) > 200 or not name.isprintable():
            raise RasorError(f"{str(name)[:60]!r} cannot be a field's name; give a short text on one line")
        try:
            fields.append(_field(name, settings))
        except RasorError as error:
            raise RasorError(f"field {name}: {error}") from None
    equations_of(fields)
    return fields


def equations_of(fields: Sequence[Field]) -> list[Equation]:
    sources = {of.name: of.settings.equals for of in fields if of.settings.equals is not None}
    columns = {f"{of.name}.{each.name}": each.type_name for of in fields for each in of.columns}
    return read_equations(sources, {of.name: of.type_name for of in fields if of.is_one_span}, columns)


def _read_toml(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        path = READY.get(str(path).lower(), path)
    if not os.path.exists(path):  # noqa: PTH110
        raise RasorError(f"there is no file {path}; {_TOML_EXAMPLE}, or as one of: {', '.join(READY)}")
    if os.path.isdir(path) or len(text := read_text(path)) > LARGEST_FILE:  # noqa: PTH112 (it never raises)
        raise RasorError(f"{path} is a folder, or is over 1 MiB; {_TOML_EXAMPLE}")
    return parse_toml(text, str(path))


def parse_toml(text: str, name: str) -> dict[str, Any]:
    # Lines that were copied from a web page have no-break spaces, which only a pattern may mean.
    lines = (
        each if re.search("pattern|regex", each) else each.replace("\xa0", " ") for each in re.split("\r\n?|\n", text)
    )
    try:
        return tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise RasorError(f"{name} is not TOML ({first_line(error)}); {_TOML_EXAMPLE}") from error


def _field(name: str, given: object) -> Field:
    if not isinstance(given, str | Mapping):
        raise RasorError(f"it is {type(given).__name__}; give a question, or a table with the key question")
    options = {"question": given} if isinstance(given, str) else {str(key).lower(): each for key, each in given.items()}
    if "regex" in options:
        options.setdefault("pattern", options.pop("regex"))
    options |= {key: options[key].lower() for key in ("type", "date_order") if isinstance(options.get(key), str)}
    try:
        settings = msgspec.convert(options, Settings)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RasorError(f"{first_line(error)}; its keys are {', '.join(Settings.__struct_fields__)}") from error
    if settings.rows:
        return Field(name, settings, None, _columns(settings))
    if not has_words(settings.question):
        raise RasorError("the question is empty; give at least one word")
    kind = _type_name(settings)
    settings = msgspec.structs.replace(settings, question=encodable(settings.question))
    if kind in JUDGED:
        return Field(name, msgspec.structs.replace(settings, type=kind), None)
    return Field(name, settings, _type(kind, settings))


def _columns(settings: Settings) -> tuple[Field, ...]:
    own = settings.rows or {}
    if settings != Settings(settings.question, settings.type and "rows", min_score=settings.min_score, rows=own):
        raise RasorError("it has rows, so its type and other keys belong to its columns; move them there")
    if any(isinstance(each, Mapping) and {"rows", "many", "equals"} & set(each) for each in own.values()):
        raise RasorError("a column of rows holds one value; leave out its rows, many or equals")
    columns = read_fields(own)
    if judged := next((each for each in columns if each.judged_kind), None):
        raise RasorError(
            f"a column of rows quotes a cell, so {judged.name} cannot be {judged.judged_kind}; make it a field"
        )
    return tuple(columns)


def _type_name(settings: Settings) -> str:
    name = settings.type or next((key for key in _KEY_OF_A_TYPE.values() if getattr(settings, key)), "text")
    name = _OTHER_NAMES.get(name, name)
    if name not in TYPES:
        raise RasorError(f"there is no type {name[:60]!r}; name one of: {', '.join(TYPES)}")
    for key, owners in {
        "choices": ["choice"],
        "pattern": ["pattern"],
        "categories": [CATEGORY],
        "date_order": ["date"],
        "decimal": NUMERIC,
    }.items():
        if getattr(settings, key) is not None and name not in owners:
            raise RasorError(f"{key} does not go with the type {name}; leave it out, or set type to {owners[0]}")
    if name in _KEY_OF_A_TYPE and not getattr(settings, _KEY_OF_A_TYPE[name]):
        raise RasorError(f"the type {name} needs the key {_KEY_OF_A_TYPE[name]}; add it")
    if settings.many and name in (YES_NO, CATEGORY):
        raise RasorError(f"the type {name} gives one value; leave out many, or ask each in a yes_no field of its own")
    if len(set(map(plain_name, settings.categories or ()))) < len(settings.categories or ()):
        raise RasorError("two categories have the same name; leave one out")
    return name


def _type(name: str, settings: Settings) -> ValueType | None:
    if settings.choices:
        return ValueType(name, choice_finder(settings.choices))
    if settings.pattern:
        return ValueType(name, pattern_finder(settings.pattern))
    return None if name == "text" else ValueType(name, FINDERS[name], settings.date_order or settings.decimal)
