"""A question with the views that it is asked of, and the type that its answer must have."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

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
    def views_to_read(self) -> Sequence[View]:
        """None at all, if no value has the type."""
        if self.mentions is None:
            return self.views
        starts = (np.sort([mention.start for mention in found]) for found in self.mentions)
        views = [view._replace(values=own) for view, own in zip(self.views, starts, strict=True)]
        return views if any(self.mentions) else ()

    def decision(self, config: ModelConfig, search: Search) -> Decision:
        return Decision(config, search, weighed_by_mention(self.question, list(self.evidence)), self.mentions)

    def narrowed(self, number: int, view: View) -> Self:
        """The same question, of a part of the view with this number."""
        mentions = self.mentions and [self.mentions[number]]
        return type(self)(self.question, [self.evidence[number]], [view], mentions)
