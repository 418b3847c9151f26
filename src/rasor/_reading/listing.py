"""Every item of a list answer.

In one softmax the items of a list take probability from each other. So the best spans only propose items, with their
neighbours in a sentence or in a bulleted list, and each is then read again with its rivals hidden.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from rasor._document.views import View
from rasor._reading.candidates import Scorer, Search
from rasor._reading.decision import Decision, decide_each
from rasor._reading.enumerations import (
    Enumeration,
    Number,
    Place,
    enumeration_around,
    has_short_parts,
    is_one_phrase,
    is_plain_list,
    number_asked,
    without_marks,
    words_for,
)
from rasor._reading.queries import Query
from rasor._reading.softmax import Softmax, Span
from rasor._structure.blocks import Block, block_at
from rasor._text.words import sentence_around

PROPOSALS = 10  # of each reading
_MOST_ROUNDS = 20
_CONTEXT_BEFORE, _CONTEXT_AFTER = 450, 150  # characters, widened to whole sentences
_BESIDE_A_NAME = 0.1  # of the best span's score
_HOPELESS = 0.05  # of the proposals together


class _Needs(NamedTuple):
    """What an item outside the best span needs. With its rivals hidden almost anything looks likely, so much."""

    beside: float  # this share of the best span's score, if it is in that span's list
    apart: float  # its score, if it is elsewhere
    proposed: float  # and then its share of the best span's probability, while the rivals were there


_NEEDS: dict[Number, _Needs] = {
    "several": _Needs(0.2, 0.7, 0.05),
    "unknown": _Needs(0.8, 0.8, 0.15),
    "one": _Needs(math.inf, math.inf, math.inf),
}


class _Group(NamedTuple):
    """A proposed span with its neighbours. Places are the view's."""

    span: Span
    place: Place
    enumeration: Enumeration
    hidden: Place  # what a later reading leaves out
    is_bulleted: bool = False


def for_lists(search: Search) -> Search:
    """Items may lie anywhere, and a skimmer looks only for the likeliest place."""
    return search._replace(top_k=PROPOSALS, skims=False)


def all_items(scorer: Scorer, query: Query, decision: Decision, search: Search) -> list[Span]:
    """Each document's items, in text order. `decision` is that on the whole text, by a search `for_lists`."""
    documents = decision.of_each_document()
    if search.min_score is None:  # the items of a list share their probability, so the likeliest document gets a look
        documents = decision.answering() or heapq.nlargest(1, documents, key=lambda softmax: softmax.log_mass)
    return [item for first in documents for item in _items(scorer, query, first, search)]


def _items(scorer: Scorer, query: Query, first: Softmax, search: Search) -> list[Span]:
    proposed, is_answered = first.proposals(), bool(first.best(allow_no_answer=True))
    least = search.min_score
    if least is None and scorer.config.abstention:
        least = scorer.config.abstention.min_score
    together = sum(span.probability for span in proposed)  # the items of a list share their probability
    if not is_answered and (least is None or together < _HOPELESS):
        return []
    listing = _Listing(scorer, query, first, search, is_answered)
    for _ in range(_MOST_ROUNDS):
        accepted = listing.check(proposed)
        if not accepted or not listing.may_go_on:
            break
        proposed = listing.propose_near(accepted)
    items = [span for span in listing.items.values() if span.probability >= (search.min_score or 0)]
    if not is_answered and max([together, *(span.probability for span in items)]) < (least or 0):
        return []
    return sorted(items, key=lambda span: (span.document, span.start))


class _Listing:
    def __init__(self, scorer: Scorer, query: Query, first: Softmax, search: Search, is_answered: bool) -> None:
        self._scorer, self._query, self._windows, self._search = scorer, query, first.windows, search
        self._quote, self._number, self._is_answered = first.quote, number_asked(query.question), is_answered
        self._needs = _NEEDS[self._number]
        self._groups: list[_Group] = []
        self.items: dict[object, Span] = {}

    @property
    def may_go_on(self) -> bool:
        return self._number == "several" or (len(self.items) > 1 and self._number != "one")

    def check(self, proposed: list[Span]) -> list[_Group]:
        """Those of the new groups that gave an item."""
        known = len(self._groups)
        for span in proposed:
            place = self._query.views[span.document].place_of(span.start, span.end)
            if place and not any(_overlap(place, each.enumeration.whole) for each in self._in(span)):
                self._groups.append(self._group(span, place))
        best, accepted = self._groups[0], []
        least = self._needs.apart if known else self._needs.proposed * best.span.probability
        likely = [group for group in self._groups[known:] if group is best or group.span.probability >= least]
        if not known and self._is_answered and best.enumeration.parts == [best.place]:
            self._keep(best.span)
            accepted.append(likely.pop(0))
        parts = [(group, part) for group in likely for part in group.enumeration.parts]
        read = self._read([(group.span.document, self._only(group, part)) for group, part in parts])
        for (group, part), spans in zip(parts, read, strict=True):
            item = self._judged(group, part, spans)
            if item and self._keep(item) and not (accepted and accepted[-1] is group):
                accepted.append(group)
        if not self.items:
            self._keep(best.span)
        del self._groups[known:]
        self._groups += [best] * (not known) + [group for group in likely if group is not best]
        return accepted

    def _judged(self, group: _Group, part: Place, spans: list[Span]) -> Span | None:
        """The item in this part, if there is one. `spans` are the best with its rivals hidden."""
        best, item = self._groups[0], self._within(group, part, spans)
        text = self._query.views[group.span.document].text
        if group is best and _overlap(part, best.place):  # the first reading has vouched for it
            item = item or self._within(group, part, [best.span])
            return item and item._replace(probability=max(item.probability, best.span.probability))
        is_plain = is_plain_list(words_for(self._query.question, text), text, group.enumeration)
        is_listed = group.is_bulleted or (group is best and has_short_parts(text, best.enumeration))
        if item is None or not (self._number == "several" or is_plain or is_listed or item.mention):
            return None  # a clause beside the answer is seldom another answer
        if group is not best:
            return item if item.probability >= self._needs.apart else None
        share = _BESIDE_A_NAME if is_plain and not best.is_bulleted else self._needs.beside
        return item if item.probability >= share * best.span.probability else None

    def propose_near(self, groups: list[_Group]) -> list[Span]:
        """What the model finds around these groups once all the known ones are hidden."""
        crops = [
            (each.span.document, self._crop(each, [rival.hidden for rival in self._in(each.span)])) for each in groups
        ]
        proposed = [span for spans in self._read(crops) for span in spans]
        return sorted(proposed, key=lambda span: -span.probability)

    def _in(self, span: Span) -> list[_Group]:
        return [group for group in self._groups if group.span.document == span.document]

    def _group(self, span: Span, place: Place) -> _Group:
        view = self._query.views[span.document]
        words = words_for(self._query.question, view.text)
        lines = _list_items(self._query.evidence[span.document].passage.blocks, span)
        places = [
            without_marks(words, view.text, *found) for item in lines if (found := view.place_of(item.start, item.end))
        ]
        if len(places) > 1:
            whole = view.text.rfind("\n", 0, places[0][0]) + 1, places[-1][1]
            return _Group(span, place, Enumeration(places, whole), whole, is_bulleted=True)
        enumeration = enumeration_around(words, view.text, *place)
        if self._number != "several" and is_one_phrase(words, view.text, enumeration, self._number):
            enumeration = Enumeration([place], place)
        return _Group(span, place, enumeration, sentence_around(view.text, *enumeration.whole))

    def _only(self, group: _Group, part: Place) -> View:
        """The text around a group, with this part in the place of its list, and without the groups before it."""
        start, end = group.enumeration.whole
        cuts = [(start, part[0]), (part[1], end)]
        for rival in takewhile(lambda each: each is not group, self._in(group.span)):
            cuts.append(rival.enumeration.whole if _overlap(rival.hidden, group.hidden) else rival.hidden)
        return self._crop(group, cuts)

    def _crop(self, group: _Group, cuts: list[Place]) -> View:
        view = self._query.views[group.span.document]
        start, end = max(0, group.hidden[0] - _CONTEXT_BEFORE), min(len(view.text), group.hidden[1] + _CONTEXT_AFTER)
        start, end = sentence_around(view.text, start, start)[0], sentence_around(view.text, end, end)[1]
        return view.without([(0, start), *cuts, (end, len(view.text))])

    def _read(self, crops: list[tuple[int, View]]) -> Iterator[list[Span]]:
        search = self._search._replace(top_k=PROPOSALS)
        queries = [self._query.narrowed(document, view) for document, view in crops]
        asked = ((each.question, each.views, each.decision(self._scorer.config, search)) for each in queries)
        for (document, _), decision in zip(crops, decide_each(self._scorer, asked, search, None), strict=True):
            for softmax in decision.of_each_document():
                softmax.windows = max(softmax.windows, self._windows)  # a long text offers more wrong items
            yield [span._replace(document=document) for span in decision.proposals()]

    def _within(self, group: _Group, part: Place, spans: list[Span]) -> Span | None:
        """The best span in this part. One that is most of a bulleted item stands for the whole item."""
        for span in spans:
            place = self._query.views[span.document].place_of(span.start, span.end)
            if place and _overlap(place, part):
                if span.mention:
                    return span
                start, end, shift = max(place[0], part[0]), min(place[1], part[1]), span.start - place[0]
                if group.is_bulleted and 2 * (end - start) >= part[1] - part[0]:
                    start, end = part
                return span._replace(start=start + shift, end=end + shift)
        return None

    def _keep(self, item: Span) -> bool:
        """Whether it is new. "Keane" repeats "Mara Keane"."""
        if item.mention and item.mention.value is not None:
            return self.items.setdefault(item.mention.value, item) is item
        words = f" {' '.join(self._quote(*item[:3]).casefold().split())} "
        is_new = not any(isinstance(known, str) and words in known for known in self.items)
        return is_new and self.items.setdefault(words, item) is item


def _overlap(one: Place, other: Place) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _list_items(blocks: tuple[Block, ...], span: Span) -> list[Block]:
    """The items of the bulleted or numbered list that the span starts in."""
    block = block_at(blocks, span.start)
    if not block or block.kind != "item":
        return []
    first = last = blocks.index(block)
    while first and blocks[first - 1].kind == "item":
        first -= 1
    while last + 1 < len(blocks) and blocks[last + 1].kind == "item":
        last += 1
    return list(blocks[first : last + 1])
