"""The candidates and features of the logistic regression (Rajpurkar et al. 2016).

A feature is the hash of its template's name and its values; 0 stands for none. Stored models depend on these hashes.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasor._runtime.tokens import Arrays, padded

WIDEST = 30
# Strings are spaCy's hashes. `head` counts from the token itself, so a window of a parse is a parse.
PARSED = np.dtype(
    [(name, "i8") for name in ("word", "lemma", "tag", "relation", "shape", "head", "is_stop", "is_punctuation")]
)

_MIXER = np.int64(-7046029254386353131)  # 2^64 over the golden ratio
_LONGEST_PATH = 5
_MOST_MATCHES = 24  # of the passage's words that are also the question's, the rarest
_STOP_WORD_WEIGHT = 0.2
_WEIGHT_EDGES = [0.01, 0.15, 0.3, 0.5, 0.75, 1, 1.3, 1.7, 2.1, 2.6, 3.2, 4, 5, 6.5, 8]
_SHARE_EDGES = [0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999]
_LENGTH_EDGES = [1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30]
_QUESTION_WORDS = ("what", "which", "who", "whom", "whose", "when", "where", "why", "how")

Values = np.ndarray | np.int64 | int


def _feature(template: str, *parts: Values) -> np.ndarray:
    hashed = np.array([zlib.crc32(template.encode())], dtype=np.int64)
    for part in parts:
        hashed = (hashed ^ part) * _MIXER
        hashed ^= hashed >> 29 & (2**35 - 1)
    return hashed >> 1 & (2**62 - 1) | 2**61


class Tree:
    def __init__(self, tokens: np.ndarray) -> None:
        self.tokens, own = tokens, np.arange(len(tokens))
        heads = own + tokens["head"]
        self.heads = np.where((heads < 0) | (heads >= len(own)), own, heads)  # a window may cut a sentence
        self.children: list[list[int]] = [[] for _ in own]
        for child, head in enumerate(self.heads.tolist()):
            if child != head:
                self.children[head].append(child)
        self.roots = self.heads
        while (self.roots != self.heads[self.roots]).any():
            self.roots = self.roots[self.roots]
        changes = np.flatnonzero(np.diff(self.roots)) + 1
        self.sentences = np.searchsorted(changes, own, side="right")
        self.sentence_starts, self.sentence_ends = np.r_[0, changes], np.r_[changes, len(own)]

    def candidates(self) -> np.ndarray:
        """Rows of start, end and head: a word with its nearest subtrees on each side, less outer punctuation."""
        lows, highs = list(range(len(self.heads))), list(range(1, len(self.heads) + 1))
        downwards = np.flatnonzero(self.heads == lows).tolist()
        for head in downwards:
            downwards += self.children[head]
        found: dict[tuple[int, int], int] = {}
        plain = (self.tokens["is_punctuation"] == 0).tolist()
        for head in reversed(downwards):
            starts = [head] + [lows[child] for child in self.children[head] if child < head]
            ends = [head + 1] + [highs[child] for child in self.children[head] if child > head]
            lows[head], highs[head] = min(starts), max(ends)
            for start in starts:
                for end in ends:
                    first, last = start, end - 1
                    while first < head and not plain[first]:
                        first += 1
                    while last > head and not plain[last]:
                        last -= 1
                    if last - first < WIDEST:
                        found.setdefault((first, last + 1), head)
        return np.array([(*span, head) for span, head in found.items()])

    def paths_from(self, sources: Sequence[int]) -> np.ndarray:
        """`[sources, tokens]`: a hash of the relations and directions on the way to each token; 0 where it is far."""
        ups, downs = (_feature(way, self.tokens["relation"]).tolist() for way in ("up", "down"))
        heads, paths = self.heads.tolist(), np.zeros((len(sources), len(self.heads)), dtype=np.int64)
        for row, source in zip(paths, sources, strict=True):
            reached, frontier = {source: 1}, [source]
            for _ in range(_LONGEST_PATH):
                leaving, frontier = frontier, []
                for token in leaving:
                    steps = [(heads[token], ups[token]), *((child, downs[child]) for child in self.children[token])]
                    for neighbour, step in steps:
                        if neighbour not in reached:
                            reached[neighbour] = (reached[token] * 1_000_003 + step) % (2**61 - 1)
                            frontier.append(neighbour)
            row[list(reached)] = list(reached.values())
        return paths


class _Question(NamedTuple):
    tree: Tree
    place: int  # of its question word
    word: np.int64
    phrase: np.ndarray  # "how many", "what year"


def _question(tokens: np.ndarray) -> _Question:
    from spacy.strings import get_string_id

    known = np.array([get_string_id(word) for word in _QUESTION_WORDS], dtype=np.uint64).view(np.int64)
    place = int(np.isin(tokens["word"], known).argmax())
    word = tokens["word"][place]
    return _Question(Tree(tokens), place, word, _feature("phrase", word, tokens["lemma"][place : place + 2][-1]))


def _rarity(passage: Tree, terms: np.ndarray) -> np.ndarray:
    """Each token's inverse frequency in the passage, with stop words turned down."""
    _, inverse, counts = np.unique(terms, return_inverse=True, return_counts=True)
    rarity = np.where(passage.tokens["is_stop"], _STOP_WORD_WEIGHT, 1) / np.sqrt(counts[inverse])
    return rarity * (passage.tokens["is_punctuation"] == 0)


def _head_features(question: _Question, passage: Tree, rarity: np.ndarray) -> np.ndarray:
    """`[tokens, features]`: what holds for every candidate with this head."""
    asked, tokens, heads = question.tree.tokens, passage.tokens, passage.heads
    lemmas, tags = tokens["lemma"], tokens["tag"]
    question_lemmas = np.unique(asked["lemma"])[:, None]
    root_lemma = asked["lemma"][question.tree.roots[question.place]]
    sentence_has_root = np.isin(passage.sentences, passage.sentences[lemmas == root_lemma])
    roots = lemmas[passage.roots]
    features = [
        _feature("root", roots == root_lemma, np.isin(roots, asked["lemma"]), sentence_has_root)[None],
        _feature("head lemma", question_lemmas, lemmas),
        _feature("parent lemma", question_lemmas, lemmas[heads]),
        _feature("head shape", question_lemmas, tokens["shape"], tags),
    ]

    same = asked["lemma"][:, None] == lemmas
    matches = np.flatnonzero(same.any(axis=0) & (tokens["is_stop"] == 0) & (rarity > 0))
    matches = matches[np.argsort(-rarity[matches], kind="stable")[:_MOST_MATCHES]]
    paths = passage.paths_from(matches.tolist())
    paths_in_question = question.tree.paths_from([question.place])[0, same.argmax(axis=0)[matches], None]
    features += [
        (paths != 0) * _feature("path", paths),
        (paths != 0) * _feature("path and tags", paths, question.word, tags),
        (paths != 0) * _feature("both paths", paths, paths_in_question),
    ]
    return np.concatenate(features).T


def _overlap_features(kind: str, weights: np.ndarray, passage: Tree, spans: np.ndarray) -> list[np.ndarray]:
    """Where the question's words or word pairs lie around each candidate. `weights` is 0 for other tokens."""
    starts, ends, heads = spans.T
    sums, sentences = np.r_[0, np.cumsum(weights)], passage.sentences[heads]
    first, last = passage.sentence_starts[sentences], passage.sentence_ends[sentences]
    totals = sums[passage.sentence_ends] - sums[passage.sentence_starts]
    stretches = {
        "left": (first, starts),
        "right": (ends, last),
        "inside": (starts, ends),
        "sentence": (first, last),
        "just left": (np.maximum(starts - 3, first), starts),
        "just right": (ends, np.minimum(ends + 3, last)),
        "nearby left": (np.maximum(starts - 8, first), starts),
        "nearby right": (ends, np.minimum(ends + 8, last)),
    }
    return [
        _feature(f"{kind} share", np.digitize(totals[sentences] / max(totals.max(), 1e-9), _SHARE_EDGES)),
        *(
            _feature(f"{kind} {name}", np.digitize((sums[high] - sums[low]).round(6), _WEIGHT_EDGES))
            for name, (low, high) in stretches.items()
        ),
    ]


def _span_features(question: _Question, passage: Tree, rarity: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """`[candidates, features]`."""
    (starts, ends, heads), tokens, asked = spans.T, passage.tokens, question.tree.tokens["lemma"]
    lemmas, tags, sentences = tokens["lemma"], tokens["tag"], passage.sentences[heads]
    pairs, asked_pairs = (_feature("pair", each, np.r_[each[1:], 0]) for each in (lemmas, asked))
    matched = np.isin(lemmas, asked)
    first_in_sentence = np.zeros(len(lemmas), dtype=bool)
    first_in_sentence[np.unique(_feature("place", lemmas, passage.sentences), return_index=True)[1]] = True
    features = _overlap_features("words", rarity * matched * first_in_sentence, passage, spans)
    features += _overlap_features("pairs", np.maximum(rarity, 0.5) * np.isin(pairs, asked_pairs), passage, spans)

    first, last = passage.sentence_starts[sentences], passage.sentence_ends[sentences]
    length, rarities = np.digitize(ends - starts, _LENGTH_EDGES), np.r_[0, np.cumsum(rarity)]
    features += [
        _feature("left length", np.digitize(starts - first, _LENGTH_EDGES)),
        _feature("right length", np.digitize(last - ends, _LENGTH_EDGES)),
        _feature("sentence length", np.digitize((last - first) // 2, _LENGTH_EDGES)),
        _feature("rarity", np.digitize((rarities[ends] - rarities[starts]).round(6), _WEIGHT_EDGES)),
    ]

    tag_sums = np.r_[0, np.cumsum(_feature("tag", tags))]
    before, after = (np.r_[0, tokens["word"], 0][places] for places in (starts, ends + 1))
    tag_before, tag_after = (np.r_[0, tags, 0][places] for places in (starts, ends + 1))
    forms: dict[str, tuple[Values, ...]] = {
        "length": (length,),
        "label": (tags[heads], tokens["relation"][heads]),
        "tags": (tag_sums[ends] - tag_sums[starts], tags[starts]),
        "ends": (tags[starts], tags[ends - 1], tags[heads]),
        "shapes": (tokens["shape"][starts], tokens["shape"][ends - 1]),
        "left edge": (tag_before, tags[starts]),
        "right edge": (tags[ends - 1], tag_after),
        "before": (before,),
        "after": (after,),
        "first": (lemmas[starts],),
        "matched edges": (
            *(matched[places] for places in (starts, ends - 1, heads)),
            *(np.r_[False, matched, False][places] for places in (starts, ends + 1)),
        ),
    }
    for name, form in forms.items():
        features += [_feature(name, *form, asking) for asking in (0, question.word, question.phrase)]
    return np.stack(features, axis=1)


def feature_inputs(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Arrays:
    """A padded batch from parsed (question, passage) pairs. `candidates` numbers the spans of the table from 1."""
    rows: list[Arrays] = []
    for asked, tokens in pairs:
        question, passage = _question(asked), Tree(tokens)
        spans, rarity = passage.candidates(), _rarity(passage, tokens["lemma"])
        numbers = np.zeros((len(tokens), WIDEST), dtype=np.int64)
        numbers[spans[:, 0], spans[:, 1] - spans[:, 0] - 1] = np.arange(1, len(spans) + 1)
        rows.append(
            {
                "candidates": numbers,
                "heads": spans[:, 2],
                "span_features": _span_features(question, passage, rarity, spans),
                "head_features": _head_features(question, passage, rarity),
            }
        )
    most = max(row["head_features"].shape[1] for row in rows)
    for row in rows:
        row["head_features"] = np.pad(row["head_features"], ((0, 0), (0, most - row["head_features"].shape[1])))
    inputs = {name: padded([row[name] for row in rows]) for name in rows[0]}
    return inputs | {"passage_lengths": np.array([len(tokens) for _, tokens in pairs], dtype=np.int64)}
