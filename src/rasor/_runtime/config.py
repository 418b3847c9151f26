"""What any model folder says of itself and of its network's inputs."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Precision = Literal["float32", "float16", "int8"]


class WordInputs(msgspec.Struct, tag="words", frozen=True):
    """The network reads frozen word vectors, which are not in the folder."""

    source: Literal["hf", "spacy", "file"]
    name: str
    version: str  # a commit, a package version or a SHA-256: other vectors would give wrong answers silently


class SubwordInputs(msgspec.Struct, tag="subwords", frozen=True):
    """The network reads the token ids of the folder's `tokenizer.json`."""

    longest: Count  # the most tokens that the network has positions for
    whole_words: bool = True  # it was trained on spans of whole words alone, so its other scores mean nothing
    layout: bool = False  # it also reads line breaks, wide gaps and capitals


class ParseInputs(msgspec.Struct, tag="parse", frozen=True):
    """The network reads features of a spaCy pipeline's parse."""

    name: str
    version: str


Inputs = WordInputs | SubwordInputs | ParseInputs


class FolderConfig(msgspec.Struct, frozen=True, kw_only=True):
    """The part of `config.json` that every task shares. A task's own config extends it."""

    format_version: int
    inputs: Inputs
    precision: Precision = "float32"
    checksums: dict[str, str] = {}
