"""The fast code against the paper's equations, written out one step and one span at a time."""

import copy

import pytest
import torch

from rasor._models.encoded import Targets, length_mask
from rasor._models.encoders.lstm import BiLstm, Recurrence, drop_across_time
from rasor._models.encoders.recurrent import RecurrentConfig
from rasor._models.heads.span import SpanConfig
from rasor._models.span_model import NetworkConfig, SpanModel


def plain_direction(layer, way, words, state_mask=1):
    weights, bias = layer.project.weight.chunk(2)[way], layer.project.bias.chunk(2)[way]
    hidden = cell = torch.zeros(layer.units, dtype=words.dtype)
    outputs = []
    for word in words.flip(0) if way else words:
        candidate, opened, shown = (weights @ word + (hidden * state_mask) @ layer.recurrent[way] + bias).chunk(3)
        cell = (1 - opened.sigmoid()) * cell + opened.sigmoid() * candidate.tanh()
        hidden = shown.sigmoid() * cell.tanh()
        outputs.append(hidden)
    return torch.stack(outputs[::-1] if way else outputs)


def plain_bilstm(lstm, words):
    for layer in lstm:
        words = torch.cat([plain_direction(layer, way, words) for way in (0, 1)], dim=1)
    return words


def naive_span_scores(model, question, passage, limit):
    encoder, objective = model.encoder, model.objective
    states = plain_bilstm(encoder.question_lstm, question)  # 9
    scores = torch.cat([encoder.question_weight(encoder.question_ffnn(state).relu()) for state in states])  # 10
    independent = scores.softmax(0) @ states  # 11, 12
    focused = []
    for word in passage:
        scores = torch.stack([encoder.align(word).relu() @ encoder.align(asked).relu() for asked in question])  # 6
        focused.append(torch.cat([word, scores.softmax(0) @ question, independent]))  # 7, 8
    states = plain_bilstm(encoder.passage_lstm, torch.stack(focused))  # 4
    matrix = torch.cat([objective.start.weight, objective.end.weight], dim=1)
    return {
        (first, last): objective.score(
            (matrix @ torch.cat([states[first], states[last]]) + objective.start.bias).relu()
        )
        for first in range(len(passage))
        for last in range(first, min(first + limit, len(passage)))
    }  # 5, 2


def assert_same_gradients(first, second, parameters):
    for ours, plain in zip(*(torch.autograd.grad(loss, parameters) for loss in (first, second)), strict=True):
        torch.testing.assert_close(ours, plain)


def test_fast_lstm_equals_a_plain_coupled_gate_cell():
    torch.manual_seed(0)
    lstm = BiLstm(5, 4, 2, 0, 0).double()
    inputs, lengths = torch.randn(3, 7, 5, dtype=torch.float64, requires_grad=True), [7, 1, 4]
    real = length_mask(torch.tensor(lengths), 7)
    fast = lstm(inputs, real)[real]
    plain = torch.cat([plain_bilstm(lstm, row[:length]) for row, length in zip(inputs, lengths, strict=True)])
    torch.testing.assert_close(fast, plain)
    mix = torch.randn_like(fast)
    assert_same_gradients((fast * mix).sum(), (plain * mix).sum(), [inputs, *lstm.parameters()])


def test_state_dropout_uses_one_mask_across_time():
    torch.manual_seed(0)
    [layer] = BiLstm(3, 6, 1, 0, 0).double()
    words, mask = torch.randn(5, 3, dtype=torch.float64), 2.0 * torch.randint(2, (2, 1, 6)).double()
    projected = layer.project(words).view(1, 5, 2, -1)
    fast = Recurrence.apply(projected, layer.recurrent, torch.ones(1, 5, dtype=torch.bool), mask)[0]
    plain = torch.stack([plain_direction(layer, way, words, mask[way, 0]) for way in (0, 1)], dim=1)
    torch.testing.assert_close(fast, plain)
    assert_same_gradients(fast.square().sum(), plain.square().sum(), list(layer.parameters()))


def test_input_dropout_uses_one_mask_across_time_for_each_example():
    torch.manual_seed(0)
    dropped = drop_across_time(torch.ones(2, 9, 200), 0.5)
    assert (dropped == dropped[:, :1]).all()
    assert not torch.equal(dropped[0], dropped[1])
    assert dropped.unique().tolist() == [0, 2]


@pytest.mark.parametrize("limit", [1, 3, 30])
def test_span_scores_and_loss_equal_equations_2_to_12(limit):
    torch.manual_seed(limit)
    model = SpanModel(NetworkConfig(RecurrentConfig(6, 4, 2, 5), SpanConfig(7))).double().eval()
    sizes = [(4, 8), (2, 3), (1, 1)]
    inputs = {
        "question": torch.randn(3, 4, 6, dtype=torch.float64),  # the padding is noise, and must not matter
        "passage": torch.randn(3, 8, 6, dtype=torch.float64),
        "question_lengths": torch.tensor([asked for asked, _ in sizes]),
        "passage_lengths": torch.tensor([length for _, length in sizes]),
        "width": torch.tensor(limit),
    }
    table, losses = model(inputs)[0], []
    for row, (asked, length) in enumerate(sizes):
        naive = naive_span_scores(model, inputs["question"][row, :asked], inputs["passage"][row, :length], limit)
        scores = torch.cat(list(naive.values()))
        torch.testing.assert_close(table[row][table[row] > -1e20], scores)
        losses.append(scores.logsumexp(0) - naive[length - 1, length - 1][0])  # 3
    ends = inputs["passage_lengths"][:, None]
    loss = model.loss(inputs, Targets(ends - 1, ends, torch.ones(3, 1), table > -1e20), abstains=False)
    torch.testing.assert_close(loss, torch.stack(losses).mean())
    used = [weight for name, weight in model.named_parameters() if "no_answer" not in name]
    assert_same_gradients(loss, torch.stack(losses).mean(), used)


def test_matching_units_notice_the_question_s_words_and_stay_fixed():
    torch.manual_seed(0)
    encoder = RecurrentConfig(200, 90, 2, 5, 0, 0, 0, "independent", matching_units=60).build()
    passage, lengths = 0.4 * torch.randn(20, 30, 200), torch.tensor([30] * 20)
    inputs = {
        "question": passage[:, 12:16],
        "question_lengths": lengths - 26,
        "passage": passage,
        "passage_lengths": lengths,
    }
    seen = []
    encoder.passage_lstm[1].project.register_forward_hook(lambda _, given, __: seen.append(given[0]))
    encoder(inputs).states.square().sum().backward()
    strongest = seen[0].unflatten(2, (2, 90))[..., :60].sum(dim=(2, 3)).argmax(dim=1)
    assert ((strongest >= 12) & (strongest < 16)).sum() >= 17  # 3 by chance
    for layer in (*encoder.question_lstm, encoder.passage_lstm[0]):
        for slopes in (layer.project.weight.grad, layer.project.bias.grad, layer.recurrent.grad.transpose(0, 2)):
            by_unit = slopes.reshape(-1, 90, slopes[0].numel()).abs().sum(dim=(0, 2))
            assert (by_unit > 0).tolist() == [False] * 60 + [True] * 30


@pytest.mark.parametrize(("units", "spread"), [(3, 1), (50, 1), (17, 30)])
def test_float32_gives_the_scores_and_gradients_of_float64(units, spread):
    torch.manual_seed(units)
    narrow = SpanModel(NetworkConfig(RecurrentConfig(6, units, 2, 5), SpanConfig(7))).eval()
    wide = copy.deepcopy(narrow).double()
    lengths = {"question_lengths": torch.tensor([4, 2, 1]), "passage_lengths": torch.tensor([41, 3, 1])}
    words = {"question": spread * torch.randn(3, 4, 6), "passage": spread * torch.randn(3, 41, 6)}
    mix, results = torch.randn(3, 41, 5), []
    for model, kind in ((narrow, torch.float32), (wide, torch.float64)):
        table = model({name: each.to(kind) for name, each in words.items()} | lengths | {"width": torch.tensor(5)})[0]
        used = [weight for name, weight in model.named_parameters() if "no_answer" not in name]
        scores = table.masked_fill(table < -1e20, 0)
        results.append([scores, *torch.autograd.grad((scores * mix).sum(), used)])
    torch.testing.assert_close(*results, check_dtype=False, rtol=1e-3, atol=2e-5 * spread)
