"""A new objective is one file and one line of the registry."""

import json

from training_runs import f1

from rasor._models import heads
from rasor._models.registry import OBJECTIVES

FILE = '''
"""A span scores the sum of its tokens' scores."""

from torch import nn

from rasor._models.encoded import by_width
from rasor._models.parts import Objective, ObjectiveConfig
from rasor._reading.span_table import IMPOSSIBLE


class SumConfig(ObjectiveConfig, tag="sum", frozen=True):
    def build(self, state_width):
        return SumObjective(state_width)


class SumObjective(Objective):
    def __init__(self, state_width):
        super().__init__()
        self.score = nn.Linear(state_width, 1)

    def forward(self, encoded, width):
        table = by_width(self.score(encoded.states)[..., 0], width).cumsum(dim=2)
        return table, table.new_zeros(len(table))

    def loss(self, encoded, targets, abstains):
        width = targets.allowed.shape[2]
        table, no_answer = self(encoded, width)
        scores = table.masked_fill(~targets.allowed, IMPOSSIBLE).flatten(1)
        return targets.cross_entropy(scores, no_answer, targets.places(width), abstains)

    def emit(self, graph, encoded, spans):
        scores = graph.op("Squeeze", graph.linear(encoded.states, self.score), [2])
        table = graph.op("CumSum", graph.op("Gather", scores, spans.last_rows, axis=1), 2)
        return table, graph.zero_for_each(encoded.states)
'''


def test_a_new_objective_trains_answers_and_trains_further(train, rasor, tiny_data, tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    with monkeypatch.context() as patch:
        (tmp_path / "token_sum.py").write_text(FILE)
        patch.setattr(heads, "__path__", [*heads.__path__, str(tmp_path)])
        patch.setitem(OBJECTIVES, "sum", "heads.token_sum:SumConfig")
        assert train(first, objective="sum").status == 0
        assert train(second, start_from=first, epochs=0.2, learning_rate=1e-5).status == 0
    assert json.loads((second / "config.json").read_text())["network"]["objective"] == {"type": "sum"}

    # A rasor without the objective still answers with the model, since its network is all in the ONNX file.
    assert f1(rasor, tiny_data, second) == f1(rasor, tiny_data, first) > 85
    assert train(tmp_path / "third", start_from=second).refused("cannot build the model's objective")
