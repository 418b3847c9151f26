"""The decision. Each document has a softmax of its own, so two that both answer a question are not rivals."""

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from rasor._document.views import View
from rasor._errors import warn_user
from rasor._reading.candidates import Candidates, Evidence, Scorer, Search, as_evidence
from rasor._reading.config import ModelConfig
from rasor._reading.masking import MaskedSoftmax
from rasor._reading.names import weighed_by_mention
from rasor._reading.softmax import Softmax, Span
from rasor._values.mentions import Mention

# The threshold grows as this power of the documents read for each one that answers.
_GROWTH = 0.25
_AS_STRONG = 0.5  # in log-odds; closer answers go in the order of their scores
_SURE_ENOUGH = 0.5  # however many documents have no answer


class Decision:
    """Takes one window at a time. With `mentions`, only those values of each text may be answers."""

    def __init__(
        self,
        config: ModelConfig,
        search: Search,
        texts: Sequence[Evidence],
        mentions: Sequence[list[Mention]] | None = None,
    ) -> None:
        self._config, self._search, self.texts, self._mentions = config, search, texts, mentions
        self._documents: dict[object, dict[bool, Softmax]] = {}  # of its own text under False, and of its asides

    def add(self, candidates: Candidates) -> None:
        text = self.texts[candidates.view]
        parts = self._documents.setdefault(self._document_of(text), {})
        if text.is_aside not in parts:
            parts[text.is_aside] = self._new_softmax()
        parts[text.is_aside].add(candidates, text.log_prior)

    def _document_of(self, text: Evidence) -> object:
        if not self._config.abstention:
            return None  # such a model finds an answer in any document, and can only say which is likeliest
        return text.document if self._search.records_apart else text.origin.number

    def _new_softmax(self) -> Softmax:
        if self._mentions is None:
            return Softmax(self._config, self._search, self.texts)
        return MaskedSoftmax(self._config, self._search, self.texts, self._mentions)

    def of_each_document(self) -> list[Softmax]:
        """In the documents' order. Asides speak for a document only if they answer and its own text does not."""
        chosen = []
        for parts in self._documents.values():
            own, aside = parts.get(False), parts.get(True)
            if aside and (own is None or own.is_empty or (own.abstains and not aside.abstains and not aside.is_empty)):
                own = aside
            if own:
                chosen.append(own)
        return sorted(chosen, key=lambda softmax: softmax.best_text)

    def answering(self) -> list[Softmax]:
        """Of many documents without an answer, one will seem to have it. So the more there are, the more it needs."""
        read = [softmax for softmax in self.of_each_document() if not softmax.is_empty]
        passed, rule = [softmax for softmax in read if not softmax.abstains], self._config.abstention
        if not rule or rule.min_score is None or len(passed) in (0, len(read)):
            return passed
        all_read, all_passed = (np.logaddexp.reduce([each.log_prior for each in part]) for part in (read, passed))
        least = min(rule.min_score * math.exp(_GROWTH * (all_read - all_passed)), _SURE_ENOUGH)
        return [softmax for softmax in passed if softmax.proposals()[0].probability >= least]

    def best(self, allow_no_answer: bool) -> list[Span]:
        """The search's own `min_score` takes the place of the model's, and holds for every answer."""
        if allow_no_answer and self._search.min_score is None and self.abstains:
            return []
        documents = [softmax for softmax in self.of_each_document() if not softmax.is_empty]
        if len(documents) > 1 and self.abstains:
            return [span for span in self._guesses(documents) if span.probability >= (self._search.min_score or 0)]
        rule = self._config.abstention
        if len(documents) > 1 and rule and rule.min_score and not self._search.overlap:
            return self._by_strength(documents, rule.min_score)
        return self._merged(softmax.best(allow_no_answer=False) for softmax in documents)

    def _by_strength(self, documents: list[Softmax], least: float) -> list[Span]:
        """A weak span scores well where nothing rivals it, so a clearly stronger one goes first, at its own score."""
        spans = [(span, each.log_total) for each in documents for span in each.best(allow_no_answer=False)]
        spans.sort(key=lambda pair: -pair[0].probability)
        left = [(span, math.log(span.probability) + total) for span, total in spans if span.probability >= least]
        rest, ranked = [span for span, _ in spans[len(left) :]], list[Span]()
        while left and len(ranked) < self._search.top_k:
            strengths = np.array([strength for _, strength in left])
            ranked.append(left.pop(int(np.argmax(strengths >= strengths.max() - _AS_STRONG)))[0])
        return [*ranked, *rest][: self._search.top_k]

    def _guesses(self, documents: list[Softmax]) -> list[Span]:
        """Where none answers, the best span leads. Otherwise a document would gain by being off the subject."""
        leader = max(documents, key=lambda each: each.log_best_answer)
        shares = [math.exp(min(0.0, each.log_total - leader.log_total)) for each in documents]
        return self._merged(
            [span._replace(probability=share * span.probability) for span in each.best(allow_no_answer=False)]
            for each, share in zip(documents, shares, strict=True)
        )

    def best_aside(self) -> Span | None:
        """What the asides alone would answer."""
        asides = (parts[True] for parts in self._documents.values() if True in parts and not parts[True].is_empty)
        return next(iter(self._merged(softmax.best(allow_no_answer=True) for softmax in asides)), None)

    def proposals(self) -> list[Span]:
        """The best answers, however unlikely."""
        return self._merged(softmax.proposals() for softmax in self.of_each_document())

    def _merged(self, rankings: Iterable[list[Span]]) -> list[Span]:
        return list(islice(heapq.merge(*rankings, key=lambda span: -span.probability), self._search.top_k))

    @property
    def abstains(self) -> bool:
        if all(softmax.is_empty for softmax in self.of_each_document()):
            return self._new_softmax().abstains
        return not self.answering()

    @property
    def no_answer_probability(self) -> float:
        """That no document has an answer."""
        return math.prod(softmax.no_answer_probability for softmax in self.of_each_document() or [self._new_softmax()])

    @property
    def windows(self) -> float:
        return sum(softmax.windows for parts in self._documents.values() for softmax in parts.values())

    @property
    def unread_language(self) -> str | None:
        """That of the text with the best span, or else of the first, if the model does not read it."""
        leader = max(self.of_each_document(), key=lambda softmax: softmax.log_mass, default=None)
        number = leader.best_text if leader else 0
        return self._config.unread_language(self.texts[number].passage.text) if self.texts else None

    def quote(self, document: int, start: int, end: int) -> str:
        return self.texts[document].quote(start, end)


def foreign_warning(language: str) -> str:
    from babel import Locale

    name = Locale("en").languages.get(language, "another language")
    return f"the text looks like {name}, which this model did not learn; its answers may be wrong"


def views_of(texts: Sequence[Evidence]) -> list[View]:
    return [text.view() for text in texts]


def decide(
    scorer: Scorer,
    asked: Iterable[tuple[str, Sequence[Evidence | str]]],
    search: Search,
    warn: Callable[[str], None] = warn_user,
) -> Iterator[Decision]:
    """A decision for each (question, texts): lazy, and in order."""
    evidence = ((question, as_evidence(texts)) for question, texts in asked)
    if not search.across_paragraphs:
        evidence = ((question, weighed_by_mention(question, texts)) for question, texts in evidence)
    decisions = ((question, views_of(texts), Decision(scorer.config, search, texts)) for question, texts in evidence)
    return decide_each(scorer, decisions, search, warn)


def decide_each(
    scorer: Scorer,
    asked: Iterable[tuple[str, Sequence[View], Decision]],
    search: Search,
    warn: Callable[[str], None] | None,
) -> Iterator[Decision]:
    """Gives each decision the windows of its views, and then yields it."""
    waiting: deque[Decision] = deque()

    def remembered() -> Iterator[tuple[str, Sequence[View]]]:
        for question, views, decision in asked:
            waiting.append(decision)
            yield question, views

    for candidates in scorer.score(remembered(), search):
        if candidates is not None:
            waiting[0].add(candidates)
            continue
        if warn and (language := waiting[0].unread_language):
            warn(foreign_warning(language))
        yield waiting.popleft()
