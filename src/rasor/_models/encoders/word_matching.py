"""Fixed weights with which the paper's LSTMs notice the question's words in the passage, with no aligned attention.

Training does not find such weights, and undoes them if it may: the kind of answer pays off sooner than its place.
"""

from functools import partial

import torch
from torch import Tensor, nn

from rasor._models.encoders.lstm import CANDIDATE, INPUT, OUTPUT, BiLstm, BiLstmLayer
from rasor._runtime.word_vectors import SPELLING_MARKS

_OPEN, _NEARLY_SHUT = 2.0, -2.5  # biases of gates
_KEPT_OF_RANDOM = 0.3


@torch.no_grad()
def match_words(question: BiLstm, passage: BiLstm, count: int, vector_width: int) -> None:
    """Sets and fixes the first `count` units of each direction. Both LSTMs have two layers."""
    (summing, joining), (comparing, reading) = question.layers(), passage.layers()
    units, same = summing.units, torch.eye(count)
    signature = 2 * nn.init.orthogonal_(torch.empty(count, vector_width))
    signature[:, -SPELLING_MARKS:] = 0
    signature -= signature.mean(dim=0)  # so that, over the units, only a match adds up

    # Each direction sums the signatures of the question's words so far.
    weights, biases, recurrent = _first_units(summing, count)
    weights *= _KEPT_OF_RANDOM
    weights[:, CANDIDATE], biases[:, INPUT], biases[:, OUTPUT] = signature, _NEARLY_SHUT, _OPEN
    recurrent.zero_()

    # Together they hold the whole question, wherever its attention falls.
    weights, biases, recurrent = _first_units(joining, count)
    weights.zero_().unflatten(-1, (2, units))[:, CANDIDATE, :, :, :count] = 3 * same[:, None]
    biases[:, [INPUT, OUTPUT]] = _OPEN
    recurrent.zero_()

    # A passage word's signature is multiplied by the question's, in the output gate.
    weights, biases, recurrent = _first_units(comparing, count)
    weights *= _KEPT_OF_RANDOM
    weights[:, CANDIDATE, :, :vector_width], biases[:, INPUT] = signature, _OPEN / 2
    weights[..., -2 * units :].unflatten(-1, (2, units))[:, OUTPUT, :, :, :count] = 2 * same[:, None]
    recurrent *= _KEPT_OF_RANDOM

    # A few units of the next layer start out adding those products up, over shorter and longer stretches.
    weights, biases, _ = _first_units(reading, units // 5)
    weights[:, CANDIDATE].zero_().unflatten(-1, (2, units))[..., :count] = 10 / count
    biases[:, INPUT] = torch.linspace(-3, 1, units // 5)

    for layer in (summing, joining, comparing):
        for weight, axis in (layer.project.weight, 0), (layer.project.bias, 0), (layer.recurrent, 2):
            weight.register_hook(partial(_without_first_units, axis=axis, units=units, count=count))


def _first_units(layer: BiLstmLayer, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Views of their input weights and biases, as `[direction, gate, unit, ...]`, and of their recurrent weights."""
    weights, biases = (each.unflatten(0, (2, 3, -1))[:, :, :count] for each in layer.project.parameters())
    return weights, biases, layer.recurrent.unflatten(2, (3, -1))[..., :count]


def _without_first_units(gradient: Tensor, axis: int, units: int, count: int) -> Tensor:
    rows = torch.arange(gradient.shape[axis], device=gradient.device)
    return gradient.index_fill(axis, rows[rows % units < count], 0)
