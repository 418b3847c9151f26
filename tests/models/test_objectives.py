"""Each objective's table, decoder and loss, against its definition worked out by enumeration."""

import itertools

import pytest
import torch
from torch.nn import functional

from rasor._models.baselines.bio_crf import BioCrfObjective
from rasor._models.baselines.match_lstm import MatchLstmConfig, MatchLstmEncoder
from rasor._models.baselines.membership import MembershipObjective
from rasor._models.baselines.pointers import PointerConfig, PointerObjective
from rasor._models.baselines.span_logistic import SpanLogisticConfig, SpanLogisticObjective
from rasor._models.encoded import Encoded, Targets, length_mask, unbroken
from rasor._models.heads.endpoints import EndpointsObjective
from rasor._models.heads.span import SpanConfig, SpanObjective
from rasor.crf import FeatureCRF

LENGTHS, STATE = [5, 1, 4, 3], 6


def spans_of(words):
    return list(itertools.combinations(range(words + 1), 2))


def ffnn(objective, words, span):
    matrix = torch.cat([objective.start.weight, objective.end.weight], dim=1)
    ends = torch.cat([words[span[0]], words[span[1] - 1]])
    return objective.score((matrix @ ends + objective.start.bias).relu())[0]


# Each definition gives every span's log-likelihood, and that of no answer under the key None.


def span(objective, words, summary, abstains):
    scores = {span: ffnn(objective, words, span) for span in spans_of(len(words))}
    scores |= {None: objective.no_answer(summary)[0]} if abstains else {}
    total = torch.stack(list(scores.values())).logsumexp(0)
    return {span: score - total for span, score in scores.items()}


def span_logistic(objective, words, summary, abstains):
    scores = {span: ffnn(objective, words, span) + objective.bias[0] for span in spans_of(len(words))}
    return {
        answer: sum(functional.logsigmoid(score if span == answer else -score) for span, score in scores.items())
        for answer in [*scores, None]
    }


def endpoints(objective, words, summary, abstains):
    starts, ends = objective.score(torch.cat([words, *[summary[None]] * abstains])).log_softmax(dim=0).T
    return {(a, b): starts[a] + ends[b - 1] for a, b in spans_of(len(words))} | {None: starts[-1] + ends[-1]}


def membership(objective, words, summary, abstains):
    scores = objective.score(words)[:, 0]

    def likelihood(start, end):
        return sum(functional.logsigmoid(score if start <= i < end else -score) for i, score in enumerate(scores))

    return {span: likelihood(*span) for span in spans_of(len(words))} | {None: likelihood(0, 0)}


def bio_crf(objective, words, summary, abstains):
    """By `rasor.crf`, which shares no code with the layer."""
    emissions, moves = objective.emissions(words).tolist(), objective.transitions.tolist()

    def potential(x, i, label, previous):
        label, previous = "OBI".index(label), "OBI".index(previous or "O")
        return emissions[i][label] + moves[previous][label] + (moves[label][0] if i == len(x) - 1 else 0)

    crf, x = FeatureCRF([potential], list("OBI"), weights=[1.0]), list(range(len(words)))
    labels = {(a, b): "O" * a + "B" + "I" * (b - a - 1) + "O" * (len(x) - b) for a, b in spans_of(len(x))}
    labels[None] = "O" * len(x)
    return {span: crf.log_score(x, list(y)) - crf.log_partition(x) for span, y in labels.items()}


def pointing(objective, words, steps, may_stop):
    places = torch.cat([words, *[torch.zeros(1, STATE)] * may_stop])
    cell = torch.nn.LSTMCell(STATE, 4)
    cell.weight_ih.data, cell.weight_hh.data = objective.gates.weight.split([STATE, 4], dim=1)
    cell.bias_ih.data, cell.bias_hh.data = objective.gates.bias, torch.zeros(16)
    state, found = (torch.zeros(4), torch.zeros(4)), []
    for _ in range(steps):
        found.append(objective.score((objective.keys(places) + objective.query(state[0])).tanh())[:, 0].log_softmax(0))
        state = cell(found[-1].exp() @ places, state)
    return found


def sequence_pointer(objective, words, summary, abstains):
    steps = pointing(objective, words, len(words) + 1, may_stop=True)
    return {(a, b): sum(steps[i - a][i] for i in range(a, b)) + steps[b - a][-1] for a, b in spans_of(len(words))}


def boundary_pointer(objective, words, summary, abstains):
    starts, ends = pointing(objective, words, 2, may_stop=False)
    return {(a, b): starts[a] + ends[b - 1] for a, b in spans_of(len(words))}


def greedy_sequence(objective, words):
    first, *later = pointing(objective, words, len(words) + 1, may_stop=True)
    start = int(first[:-1].argmax())
    count = 1 + len(list(itertools.takewhile(lambda step: step.argmax() != len(words), later)))
    return start, min(start + count, len(words))


def greedy_boundary(objective, words):
    starts, ends = pointing(objective, words, 2, may_stop=False)
    start = int(starts.argmax())
    return start, start + int(ends[start:].argmax()) + 1


OBJECTIVES = {
    span: lambda: SpanObjective(SpanConfig(7), STATE),
    span_logistic: lambda: SpanLogisticObjective(SpanLogisticConfig(7), STATE),
    endpoints: lambda: EndpointsObjective(STATE),
    membership: lambda: MembershipObjective(STATE, bonus=0),
    bio_crf: lambda: BioCrfObjective(STATE),
    sequence_pointer: lambda: PointerObjective(PointerConfig(4, every_word=True), STATE),
    boundary_pointer: lambda: PointerObjective(PointerConfig(4, every_word=False), STATE),
}
GREEDY = {sequence_pointer: greedy_sequence, boundary_pointer: greedy_boundary}


@pytest.fixture(params=itertools.product(OBJECTIVES, range(4)), ids=lambda pair: f"{pair[0].__name__}-{pair[1]}")
def case(request):
    definition, seed = request.param
    torch.manual_seed(seed)
    objective = OBJECTIVES[definition]().eval().requires_grad_(False)
    for weight in objective.parameters():
        weight.normal_()
    mask = length_mask(torch.tensor(LENGTHS), 5)
    encoded = Encoded(torch.randn(4, 5, STATE), torch.arange(5).expand(4, -1), mask, torch.randn(4, STATE))
    with torch.no_grad():
        yield definition, objective, encoded


def test_the_table_ranks_as_the_definition_does(case):
    definition, objective, encoded = case
    tables, no_answer = objective(encoded, 5)
    for row, length in enumerate(LENGTHS):
        words = encoded.states[row, :length]
        expected = definition(objective, words, encoded.summary[row], abstains=True)
        found = {(a, b): tables[row, a, b - a - 1].item() for a, b in spans_of(length)}
        best = max(found, key=found.get)
        if definition in GREEDY:
            assert best == GREEDY[definition](objective, words)
            assert found == pytest.approx(
                {span: float(min(expected[span], expected[best])) for span in found}, abs=2e-3
            )
        else:
            assert best == max(found, key=expected.get)
            log_odds = {span: score - no_answer[row].item() for span, score in found.items()}
            assert log_odds == pytest.approx({span: float(expected[span] - expected[None]) for span in found}, abs=1e-3)


def test_the_loss_is_the_negative_log_likelihood(case):
    definition, objective, encoded = case
    spans = torch.tensor([[(0, 2), (1, 5)], [(0, 1), (0, 1)], [(3, 4), (0, 4)], [(1, 3), (0, 1)]])
    for abstains in (False,) if definition in GREEDY else (False, True):
        weights = torch.tensor([[0.25, 0.75], [1, 0], [0.5, 0.5], [0 if abstains else 1, 0]])
        expected = 0
        for row, length in enumerate(LENGTHS):
            likelihoods = definition(objective, encoded.states[row, :length], encoded.summary[row], abstains)
            shares = [*zip(map(tuple, spans[row].tolist()), weights[row], strict=True), (None, 1 - weights[row].sum())]
            expected -= sum(share * likelihoods[span] for span, share in shares if share) / len(LENGTHS)
        loss = objective.loss(encoded, Targets(*spans.unbind(2), weights, unbroken(encoded, 5)), abstains)
        assert loss.item() == pytest.approx(expected.item(), abs=1e-3)


@torch.no_grad()
def test_match_lstm_equals_its_equations():
    torch.manual_seed(0)
    encoder, question, passage = MatchLstmEncoder(MatchLstmConfig(3, 4)), torch.randn(1, 3, 3), torch.randn(1, 6, 3)
    asked, words = (encoder.preprocess(vectors)[0][0] for vectors in (question, passage))

    def read(weights, words):
        cell = torch.nn.LSTMCell(8, 4)
        cell.weight_ih.data = torch.cat([weights.word.weight, weights.question.weight], dim=1)
        cell.weight_hh.data, cell.bias_ih.data, cell.bias_hh.data = (
            weights.state.weight,
            weights.word.bias,
            torch.zeros(16),
        )
        state = torch.zeros(4), torch.zeros(4)
        for word in words:
            hidden = (encoder.of_question(asked) + encoder.of_word(word) + encoder.of_state(state[0])).tanh()
            state = cell(torch.cat([word, encoder.attend(hidden)[:, 0].softmax(0) @ asked]), state)
            yield state[0]

    forwards, backwards = list(read(encoder.forwards, words)), list(read(encoder.backwards, words.flip(0)))
    lengths = {"question_lengths": torch.tensor([3]), "passage_lengths": torch.tensor([6])}
    states = encoder({"question": question, "passage": passage} | lengths).states[0]
    torch.testing.assert_close(states, torch.cat([torch.stack(forwards), torch.stack(backwards[::-1])], dim=1))


@torch.no_grad()
def test_an_untrained_match_lstm_attends_to_the_same_word():
    torch.manual_seed(0)
    encoder, question = MatchLstmEncoder(MatchLstmConfig(64, 75)), torch.randn(1, 10, 64)
    asked, words = (encoder.preprocess(vectors)[0][0] for vectors in (question, question.flip(1)))
    scores = encoder.attend((encoder.of_question(asked) + encoder.of_word(words)[:, None]).tanh())[..., 0]
    assert scores.argmax(dim=1).tolist() == list(range(9, -1, -1))
