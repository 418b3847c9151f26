"""Fitting the first stage, by one softmax over each text's sentences."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from rasor._judging.shortlist import FEATURES, Shortlist
from rasor._judging.windows import statement_tokens
from rasor._training.judging.cases import Case

_TOPICS, _EPOCHS, _TEXTS_A_STEP, _LEARNING_RATE, _DECAY = 256, 6, 16, 4e-3, 0.05


def fit_shortlist(cases: Sequence[Case], tokenizer: Tokenizer, vectors: np.ndarray, weights: np.ndarray) -> Shortlist:
    torch.manual_seed(0)
    width = vectors.shape[1]
    learned = [torch.full([FEATURES, 2], 0.5), *torch.randn(2, width, _TOPICS) * 0.3, torch.zeros(_TOPICS, _TOPICS)]
    learned = [each.clone().requires_grad_() for each in learned]
    feature_weights, sentence_topics, statement_hidden, statement_topics = learned
    shortlist = Shortlist(vectors, weights, *(each.detach().numpy() for each in learned))  # it shares their memory

    by_text: dict[int, list[Case]] = {}
    for case in cases:
        if case.evidence and len(case.text.tokens) > 2:
            by_text.setdefault(id(case.text), []).append(case)
    texts = []
    for own in by_text.values():
        indexed, sentences = shortlist.index(own[0].text), own[0].text.sentences
        statements = [statement_tokens(tokenizer, case.statement.lower()) for case in own]
        right = [{sentences[number].words for number in case.evidence} for case in own]
        arrays = (
            indexed.vectors,
            indexed.places,
            np.diff([*indexed.starts, len(indexed.places)]),
            np.stack([shortlist.features(statement, indexed) for statement in statements]),
            np.stack([shortlist.mean(statement) for statement in statements]),
            np.array([[sentence.words in wordings for sentence in sentences] for wordings in right]),
        )
        texts.append([torch.from_numpy(array) for array in arrays])

    groups: list[dict] = [{"params": learned[:1], "weight_decay": 0.0}, {"params": learned[1:]}]
    optimizer, chance = torch.optim.AdamW(groups, _LEARNING_RATE, weight_decay=_DECAY), Random(0)
    order = [text for _ in range(_EPOCHS) for text in chance.sample(texts, len(texts))]
    for number, (tokens, places, lengths, features, means, is_right) in enumerate(order, 1):
        shown = (tokens @ sentence_topics).relu()
        topics = torch.nn.functional.embedding_bag(places, shown, lengths.cumsum(0) - lengths, mode="max")
        beside, alone = (features @ feature_weights).unbind(-1)
        scores = torch.stack([beside + (means @ statement_hidden).relu() @ statement_topics @ topics.T, alone])
        (scores.logsumexp(-1) - scores.masked_fill(~is_right, -1e9).logsumexp(-1)).sum().backward()
        if number % _TEXTS_A_STEP == 0:
            for group, gain in zip(optimizer.param_groups, (5, 1), strict=True):
                group["lr"] = gain * _LEARNING_RATE * (1 - number / len(order))
            optimizer.step()
            optimizer.zero_grad()
    return shortlist
