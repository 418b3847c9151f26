"""The first stage: ranking a text's sentences for a statement, from a fixed vector for each token."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rasor._judging.windows import Text

FEATURES = 8
_MIXTURE = (0.6, 0.4)
_SHARPNESSES = (2, 6)  # under the first a word matches its kin, and under the second little but itself


class Indexed(NamedTuple):
    """What is worked out once for a text."""

    vectors: np.ndarray  # [distinct tokens, width]
    places: np.ndarray  # the row of `vectors` for each token of each sentence, its lead-ins included
    starts: np.ndarray  # of each sentence in `places`
    means: np.ndarray  # [sentences, width]
    priors: np.ndarray  # [sentences, 3]: features that need no statement


@dataclass(frozen=True)
class Shortlist:
    """A score is a weighted sum of features, plus a learned match of the statement's topic with the sentence's."""

    vectors: np.ndarray  # [vocabulary, width], int8
    importance: np.ndarray  # [vocabulary]: near 0 for a word such as "the"
    feature_weights: np.ndarray  # [FEATURES, 2]: beside the topics, and alone
    sentence_topics: np.ndarray  # [width, topics]
    statement_hidden: np.ndarray  # [width, topics]
    statement_topics: np.ndarray  # [topics, topics]

    def index(self, text: Text) -> Indexed:
        text = replace(text, tokens=text.lowered)
        rows = [np.concatenate(list(text.with_leads([number]).values())) for number in range(len(text.tokens))]
        distinct, places = np.unique(np.concatenate(rows), return_inverse=True)
        starts = np.cumsum([0, *map(len, rows[:-1])])
        means = np.stack([self.mean(tokens) for tokens in text.tokens])
        lengths = np.array([len(tokens) for tokens in text.tokens])
        priors = np.stack([np.log(lengths), lengths < 6, 1 / (1 + np.arange(len(rows)))], axis=1)
        return Indexed(_unit(self.vectors[distinct]), places, starts, means, priors.astype(np.float32))

    def mean(self, tokens: list[int]) -> np.ndarray:
        return _unit(self.importance[tokens] @ _unit(self.vectors[tokens]))

    def features(self, statement: list[int], text: Indexed) -> np.ndarray:
        """`[sentences, FEATURES]`. As in BM25, a word that most of the sentences match counts for little."""
        likeness = (_unit(self.vectors[statement]) @ text.vectors.T).clip(min=0)
        best = np.maximum.reduceat(likeness[:, text.places], text.starts, axis=1)
        weights = self.importance[statement] / np.sqrt(self.importance[statement].sum() + 1e-6)
        matches = [best**sharpness for sharpness in _SHARPNESSES]
        rarities = (np.log((len(text.starts) + 2) / (match.sum(axis=1) + 0.5)) for match in matches)
        parts = [(weights * rarity)[:, None] * match for rarity, match in zip(rarities, matches, strict=True)]
        overlaps = [*(part.sum(axis=0) for part in parts), *(part.max(axis=0, initial=0) for part in parts)]
        return np.column_stack([*overlaps, 4 * text.means @ self.mean(statement), text.priors]).astype(np.float32)

    def topics(self, text: Indexed) -> np.ndarray:
        """`[sentences, topics]`: how strongly any one word of a sentence shows each topic."""
        shown = (text.vectors @ self.sentence_topics).clip(min=0)
        return np.stack([shown[rows].max(axis=0) for rows in np.split(text.places, text.starts[1:])])

    def scores(self, statement: list[int], text: Indexed, topics: np.ndarray) -> np.ndarray:
        """Each sentence's log-probability. Topics mislead on a new kind of statement, so features alone get a share."""
        wanted = (self.mean(statement) @ self.statement_hidden).clip(min=0) @ self.statement_topics
        scores = (self.features(statement, text) @ self.feature_weights).astype(float)
        scores[:, 0] += topics @ wanted
        return np.logaddexp.reduce(scores - np.logaddexp.reduce(scores) + np.log(_MIXTURE), axis=1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)
