"""Every item of a list answer.

In one softmax the items of a list take probability from each other. So the best spans only propose items, with their
neighbours in a sentence or in a bulleted list, and each is then read again with its rivals hidden.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rasor._reading.candidates import Scorer, Search
from rasor._reading.decision import Decision, Span, decide_each
from rasor._reading.queries import Query
from rasor._text.blocks import Block, block_at
from rasor._text.enumerations import Enumeration, Number, Place, enumeration_around, number_asked, without_marks
from rasor._text.views import View
from rasor._text.words import sentence_around

PROPOSALS = 10  # of each reading
_LEAST_PROPOSED = 1e-3
_MOST_ROUNDS = 20
_CONTEXT_BEFORE, _CONTEXT_AFTER = 450, 150  # characters, widened to whole sentences
# The score that an item needs if it is neither in the best span nor the only one.
_LEAST_BESIDE: dict[Number, float] = {"several": 0.1, "unknown": 0.3, "one": 0.7}
_LEAST_APART: dict[Number, float] = {"several": 0.6, "unknown": 0.9, "one": 1.1}


class _Group(NamedTuple):
    """A proposed span with its neighbours. Places are the view's."""

    span: Span
    place: Place
    enumeration: Enumeration
    hidden: Place  # what a later reading leaves out
    is_bulleted: bool = False


def all_items(scorer: Scorer, query: Query, first: Decision, search: Search) -> list[Span]:
    """In text order. `first` is the decision on the whole text, with `PROPOSALS` answers."""
    if not first.best(allow_no_answer=True):
        return []
    listing = _Listing(scorer, query, first, search)
    proposed = first.proposals()
    for _ in range(_MOST_ROUNDS):
        accepted = listing.check(proposed)
        if not accepted or not listing.looks_further:
            break
        proposed = listing.propose_near(accepted)
    return sorted(listing.items.values(), key=lambda span: (span.document, span.start))


class _Listing:
    def __init__(self, scorer: Scorer, query: Query, first: Decision, search: Search) -> None:
        self._scorer, self._query, self._windows, self._search = scorer, query, first.windows, search
        self._quote, self._number = first.quote, number_asked(query.question)
        self._groups: list[_Group] = []
        self.items: dict[object, Span] = {}
        self.looks_further = _LEAST_APART[self._number] <= 1

    def check(self, proposed: list[Span]) -> list[_Group]:
        """Those of the new groups that gave an item."""
        known = len(self._groups)
        for span in proposed if self.looks_further else proposed[:1]:
            place = self._query.views[span.document].place_of(span.start, span.end)
            is_likely = span.probability >= _LEAST_PROPOSED or not self._groups
            if place and is_likely and not any(_overlap(place, each.enumeration.whole) for each in self._in(span)):
                self._groups.append(self._group(span, place))
        parts = [(group, part) for group in self._groups[known:] for part in group.enumeration.parts]
        lone_best = not known and len(self._groups[0].enumeration.parts) == 1
        read = self._read([(group.span.document, self._only(group, part)) for group, part in parts[lone_best:]])
        accepted = [self._groups[0]] if lone_best and self._keep(self._groups[0].span) else []
        for (group, part), spans in zip(parts[lone_best:], read, strict=True):
            item = self._within(group, part, spans)
            if item and item.probability >= self._least(group, part) and self._keep(item):
                accepted.append(group)
        if not self.items:
            self._keep(self._groups[0].span)
        return list({id(group): group for group in accepted}.values())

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
        lines = _list_items(self._query.evidence[span.document].passage.blocks, span)
        places = [without_marks(view.text, *found) for item in lines if (found := view.place_of(item.start, item.end))]
        if len(places) > 1:
            whole = view.text.rfind("\n", 0, places[0][0]) + 1, places[-1][1]
            return _Group(span, place, Enumeration(places, whole), whole, is_bulleted=True)
        enumeration = enumeration_around(view.text, *place)
        if self._number == "one" and len(enumeration.parts) == 2:  # such as "Trinidad and Tobago"
            enumeration = Enumeration([place], place)
        return _Group(span, place, enumeration, sentence_around(view.text, *enumeration.whole))

    def _only(self, group: _Group, part: Place) -> View:
        """The text around a group, with this part in the place of its list, and without the groups before it."""
        start, end = group.enumeration.whole
        cuts = [(start, part[0]), (part[1], end)]
        for rival in self._in(group.span):
            if rival is group:
                break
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
            decision.windows = max(decision.windows, self._windows)  # a long text offers more wrong items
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

    def _least(self, group: _Group, part: Place) -> float:
        if self._search.min_score is not None:
            return max(self._search.min_score, 0 if group is self._groups[0] else _LEAST_APART[self._number])
        if group is not self._groups[0]:
            return _LEAST_APART[self._number]
        return _LEAST_PROPOSED if _overlap(part, group.place) else _LEAST_BESIDE[self._number]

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
