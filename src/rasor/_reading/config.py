"""What a model folder's `config.json` holds."""

import math
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from rasor._runtime.config import Count, FolderConfig

FORMAT_VERSION = 1


class Abstention(msgspec.Struct, frozen=True):
    """The least log-odds that count as an answer. Longer texts offer more wrong spans, so they need more."""

    threshold: float = 0.0
    per_log_window: float = 0.0

    def least_log_odds(self, windows: float) -> float:
        return self.threshold + self.per_log_window * math.log(windows)


class ModelConfig(FolderConfig, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    network: dict[str, Any]  # read by the training code alone
    window_tokens: Count  # the question and special tokens included
    cut_tokens: Annotated[int, Meta(ge=0)] = 0  # the same, for a text that needs several windows; 0: no shorter
    overlap_tokens: Annotated[int, Meta(ge=0)]
    max_question_tokens: Count
    max_answer_words: Count
    abstention: Abstention | None = None  # None: not trained to abstain
    temperature: Annotated[float, Meta(gt=0)] = 1.0
    pools_wordings: bool = False  # an answer's score includes a part of those of the spans that overlap it
