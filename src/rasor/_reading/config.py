"""What a model folder's `config.json` holds."""

import math
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from rasor._runtime.config import Count, FolderConfig
from rasor._text.language import language_of

FORMAT_VERSION = 2  # 2 adds layout, near misses, min_score, pools_copies and the skimmer, which format 1 would ignore


class Abstention(msgspec.Struct, frozen=True):
    """The log-odds at which a span is as likely as no answer. Longer texts offer more wrong spans, so they need more.

    With `min_score`, that rule goes into every score, and the model abstains by the score. Without, scores leave the
    rule out, and the model abstains when the best span is under it.
    """

    threshold: float = 0.0
    per_log_window: float = 0.0
    min_score: Annotated[float, Meta(ge=0, le=1)] | None = None
    near_miss: float = 0.0  # added to a near miss's log-odds: training shows more of them than real use does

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
    pools_copies: bool = False  # and those of the spans with the same text, and of their wordings
    least_lift: Annotated[float, Meta(ge=0)] | None = None  # of a window that is read; None: there is no skimmer
    language: str | tuple[str, ...] | None = None  # the ISO 639 code of each that it reads; None: not known

    def unread_language(self, text: str) -> str | None:
        """The text's language, if it is plainly one that this model does not read."""
        if not self.language:
            return None
        known = [self.language] if isinstance(self.language, str) else self.language
        found = language_of(text)
        return None if found in known else found
