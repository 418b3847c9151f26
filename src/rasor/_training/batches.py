"""The order of the data, as a function of the seed alone, so that a run can resume at any step."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from rasor._models.encoded import Targets, Tensors
from rasor._models.span_model import to_tensors
from rasor._reading.tokens import Splitter, padded
from rasor._reading.windows import whole_word_spans, widest_span
from rasor._training.recipe import Recipe
from rasor._training.samples import Sample, SamplePool
from rasor._training.teacher import Teacher, WeightedSpan

_BATCHES_A_BUCKET = 64


class Plan:
    """Each epoch shuffles the samples and some fresh negatives, then batches neighbours of similar length."""

    def __init__(self, pool: SamplePool, recipe: Recipe) -> None:
        self._pool, self._recipe = pool, recipe
        self._negatives = round(recipe.negatives * len(pool.samples))
        self.steps_an_epoch = math.ceil((len(pool.samples) + self._negatives) / recipe.batch_size)
        self._skipped = round(recipe.skip_epochs * self.steps_an_epoch)
        self.steps = max(1, round(recipe.epochs * self.steps_an_epoch))
        self._epoch: tuple[int, list[list[Sample]]] = (-1, [])

    def batch(self, step: int) -> list[Sample]:
        epoch, index = divmod(self._skipped + step, self.steps_an_epoch)
        if self._epoch[0] != epoch:
            self._epoch = epoch, self._batches(epoch)
        return self._epoch[1][index]

    def samples(self) -> Iterator[Sample]:
        """Every labelled sample that the run will see, at least once."""
        if self.steps >= self.steps_an_epoch:
            return iter(self._pool.samples)
        return (sample for step in range(self.steps) for sample in self.batch(step))

    def _batches(self, epoch: int) -> list[list[Sample]]:
        random = np.random.default_rng([self._recipe.seed, epoch])
        samples, size = self._pool.samples, self._recipe.batch_size
        asked = [samples[index] for index in random.integers(len(samples), size=self._negatives)]
        hard = round(self._recipe.hard_negatives * len(asked))
        samples = samples + [self._pool.negative(sample, random) or sample for sample in asked[hard:]]
        samples += [self._pool.hard_negative(sample, random) or sample for sample in asked[:hard]]
        order = random.permutation(len(samples))
        batches = []
        for start in range(0, len(order), size * _BATCHES_A_BUCKET):
            bucket = sorted((samples[index] for index in order[start : start + size * _BATCHES_A_BUCKET]), key=_length)
            batches += [bucket[index : index + size] for index in range(0, len(bucket), size)]
        return [batches[index] for index in random.permutation(len(batches))]


def _length(sample: Sample) -> int:
    return len(sample.question) + len(sample.passage)


def collate(
    samples: Sequence[Sample], splitter: Splitter, max_words: int, teacher: Teacher | None, device: torch.device
) -> tuple[Tensors, Targets]:
    def weighted_spans(sample: Sample) -> list[WeightedSpan]:
        if sample.span is None:
            return [(0, 1, 0.0)]
        return teacher.spans(sample) if teacher else [(*sample.span, 1.0)]

    width = max(widest_span(sample.passage, max_words) for sample in samples)
    spans = padded([np.array(weighted_spans(sample)) for sample in samples])
    allowed = [whole_word_spans(row.passage, np.arange(len(row.passage)), width, max_words) for row in samples]
    targets = {
        "starts": spans[..., 0].astype(np.int64),
        "ends": spans[..., 1].astype(np.int64).clip(min=1),
        "weights": spans[..., 2].astype(np.float32),
        "allowed": padded(allowed),
    }
    inputs = splitter.inputs([(sample.question, sample.passage) for sample in samples])
    return to_tensors(inputs, device), Targets(**to_tensors(targets, device))
