"""Table 2b's CRF over words. A span scores as its labelling does, less the labelling with no answer."""

import torch
from torch import Tensor, nn

from rasor._models.baselines.membership import PRIOR_LOG_ODDS
from rasor._models.encoded import Encoded, Targets, by_width
from rasor._models.export.graph import Graph
from rasor._models.parts import Objective, ObjectiveConfig
from rasor._reading.span_graph import EncodedValues, SpanValues
from rasor._reading.span_table import IMPOSSIBLE

OUTSIDE, BEGIN, INSIDE = range(3)


class BioCrfConfig(ObjectiveConfig, tag="bio-crf", frozen=True):
    def build(self, state_width: int) -> Objective:
        return BioCrfObjective(state_width)


class BioCrfObjective(Objective):
    """A linear-chain CRF over O, B and I, with an O before and after the passage.

    Training normalises over every labelling. The table holds each labelling with exactly one span, so its best entry is
    what Viterbi finds under those hard constraints.
    """

    def __init__(self, state_width: int) -> None:
        super().__init__()
        self.emissions = nn.Linear(state_width, 3)
        self.transitions = nn.Parameter(torch.zeros(3, 3))  # from, to
        with torch.no_grad():
            self.emissions.bias[[BEGIN, INSIDE]] = PRIOR_LOG_ODDS

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        emissions, moves = self._beyond_outside(encoded)
        begins, insides = emissions[..., BEGIN], emissions[..., INSIDE]
        extras = torch.arange(width, device=moves.device)
        longer = moves[BEGIN, INSIDE] + (extras - 1) * moves[INSIDE, INSIDE] + moves[INSIDE, OUTSIDE]
        of_moves = moves[OUTSIDE, BEGIN] + torch.where(extras == 0, moves[BEGIN, OUTSIDE], longer)
        table = (begins - insides)[..., None] + by_width(insides, width).cumsum(dim=2) + of_moves
        return table, table.new_zeros(len(table))

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        return (self.log_partition(encoded) - targets.expected(self(encoded, targets.widest)[0])).mean()

    def log_partition(self, encoded: Encoded) -> Tensor:
        """Multiplies the words' transition matrices pairwise, which takes log2(words) steps."""
        emissions, moves = self._beyond_outside(encoded)
        identity = torch.full_like(moves, IMPOSSIBLE).fill_diagonal_(0)
        steps = torch.where(encoded.mask[..., None, None], moves + emissions[:, :, None], identity)
        while steps.shape[1] > 1:
            paired = steps.shape[1] // 2 * 2
            products = (steps[:, 0:paired:2, :, :, None] + steps[:, 1:paired:2, None]).logsumexp(dim=3)
            steps = torch.cat([products, steps[:, paired:]], dim=1)
        return (steps[:, 0, OUTSIDE] + moves[:, OUTSIDE]).logsumexp(dim=1)

    def _beyond_outside(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        emissions = self.emissions(encoded.states)
        return emissions - emissions[..., OUTSIDE, None], self.transitions - self.transitions[OUTSIDE, OUTSIDE]

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        op = graph.op
        transitions = op("Reshape", graph.weight(self.transitions), [-1])

        def move(source: int, target: int) -> str:
            return op("Sub", op("Gather", transitions, 3 * source + target), op("Gather", transitions, 0))

        outsides, begins, insides = graph.ops(
            "Split", 3, graph.linear(encoded.states, self.emissions), axis=2, num_outputs=3
        )
        gains = op("Gather", op("Squeeze", op("Sub", insides, outsides), [2]), spans.last_rows, axis=1)
        repeats = op("Mul", op("Sub", op("CastLike", spans.extras, gains), 1.0), move(INSIDE, INSIDE))
        longer = op("Sum", move(BEGIN, INSIDE), repeats, move(INSIDE, OUTSIDE))
        of_moves = op("Where", op("Equal", spans.extras, 0), move(BEGIN, OUTSIDE), longer)
        table = op("Sum", op("Sub", begins, insides), op("CumSum", gains, 2), of_moves, move(OUTSIDE, BEGIN))
        return table, graph.zero_for_each(encoded.states)
