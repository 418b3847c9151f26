"""A question with the views that it is asked of, and the type that its answer must have."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from rasor._document.views import View
from rasor._reading.candidates import Evidence, Search
from rasor._reading.config import ModelConfig
from rasor._reading.decision import Decision
from rasor._reading.names import weighed_by_mention
from rasor._values.mentions import Mention


class Query(NamedTuple):
    question: str
    evidence: Sequence[Evidence]
    views: Sequence[View]
    mentions: Sequence[list[Mention]] | None = None  # in each view; None: any span may be the answer

    @property
    def may_have_answer(self) -> bool:
        return self.mentions is None or any(self.mentions)

    def decision(self, config: ModelConfig, search: Search) -> Decision:
        return Decision(config, search, weighed_by_mention(self.question, list(self.evidence)), self.mentions)

    def narrowed(self, number: int, view: View) -> Self:
        """The same question, of a part of the view with this number."""
        mentions = self.mentions and [self.mentions[number]]
        return type(self)(self.question, [self.evidence[number]], [view], mentions)
