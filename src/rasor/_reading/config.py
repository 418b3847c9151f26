"""What a model folder's `config.json` holds."""

import math
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

FORMAT_VERSION = 1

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


class ParseInputs(msgspec.Struct, tag="parse", frozen=True):
    """The network reads features of a spaCy pipeline's parse."""

    name: str
    version: str


Inputs = WordInputs | SubwordInputs | ParseInputs


class Abstention(msgspec.Struct, frozen=True):
    """The least log-odds that count as an answer. Longer texts offer more wrong spans, so they need more."""

    threshold: float = 0.0
    per_log_window: float = 0.0

    def least_log_odds(self, windows: float) -> float:
        return self.threshold + self.per_log_window * math.log(windows)


class ModelConfig(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    inputs: Inputs
    network: dict[str, Any]  # read by the training code alone
    precision: Precision = "float32"
    window_tokens: Count  # the question and special tokens included
    cut_tokens: Annotated[int, Meta(ge=0)] = 0  # the same, for a text that needs several windows; 0: no shorter
    overlap_tokens: Annotated[int, Meta(ge=0)]
    max_question_tokens: Count
    max_answer_words: Count
    abstention: Abstention | None = None  # None: not trained to abstain
    temperature: Annotated[float, Meta(gt=0)] = 1.0
    pools_wordings: bool = False  # an answer's score includes a part of those of the spans that overlap it
    checksums: dict[str, str] = {}
