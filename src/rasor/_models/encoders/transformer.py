"""A BERT-style encoder over the question and passage together."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._errors import RasorError
from rasor._models.encoded import Encoded, Targets, Tensors, length_mask
from rasor._models.encoders.selection import Rows, TokenSelector
from rasor._models.export.graph import Graph
from rasor._models.parts import Encoder, EncoderConfig
from rasor._reading.span_graph import EncodedValues
from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.graphs import bert
from rasor._runtime.graphs.graph import INT64
from rasor._runtime.layout import LAYOUT_ROWS

_IMITATION_WEIGHT = 3.0
_LAYOUT_GAIN = 4.0  # these embeddings start at zero, and must grow at a learning rate meant for trained weights


class TransformerConfig(EncoderConfig, tag="transformer", frozen=True):
    vocabulary: int
    embedding_width: int
    width: int
    layers: int
    heads: int
    feed_forward: int
    positions: int
    segments: int
    epsilon: float
    activation: Literal["gelu", "relu"] = "gelu"
    dropout: float = 0.0
    keep_tokens: tuple[tuple[int, int], ...] = ()  # (after this many layers, this many passage tokens)
    keep_merit: float = 0.0  # of those, only the ones with this share of the best merit, times the layers before
    pruned: tuple[tuple[int, int], ...] = ()  # the heads and feed-forward units that each layer has left
    layout: bool = False

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def layer_sizes(self) -> tuple[tuple[int, int], ...]:
        return self.pruned or ((self.heads, self.feed_forward),) * self.layers

    def build(self) -> Encoder:
        return TransformerEncoder(self)


def passage_rows(states: Tensor, inputs: Tensors) -> Rows:
    positions = torch.arange(states.shape[1], device=states.device) - inputs["passage_starts"][:, None]
    in_passage = (positions >= 0) & (positions < inputs["passage_lengths"][:, None])
    return Rows(states, positions, length_mask(inputs["lengths"], states.shape[1]), in_passage)


def attend(queries: Tensor, keys: Tensor, values: Tensor, real: Tensor) -> Tensor:
    """Heads `[batch, heads, tokens, width]` attend to the tokens that are `real`."""
    if queries.dtype != torch.bfloat16 or queries.device.type != "cpu":
        return functional.scaled_dot_product_attention(queries, keys, values, attn_mask=real[:, None, None])
    # PyTorch's fused CPU kernel is slow in bf16, above all backwards: plain products halve its time.
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
    scores += torch.where(real, 0.0, IMPOSSIBLE).to(scores.dtype)[:, None, None]
    with torch.autocast("cpu", enabled=False):
        return scores.softmax(dim=-1) @ values


def imitation_error(rows: Rows, states: Tensor, passage_starts: Tensor) -> Tensor:
    """The squared error of the rows against these states of all tokens, as a share of the states' variance."""
    wanted = states.gather(1, (rows.positions + passage_starts[:, None])[..., None].expand_as(rows.states)).float()
    shares = rows.real[..., None] / rows.real.sum()
    variance = ((wanted - (wanted * shares).sum(dim=(0, 1))).square() * shares).sum()
    return ((rows.states - wanted).square() * shares).sum() / variance


class TransformerLayer(nn.Module):
    def __init__(self, config: TransformerConfig, heads: int, units: int) -> None:
        super().__init__()
        self._config, self._heads = config, heads
        self.query_key_value = nn.Linear(config.width, 3 * heads * config.head_width)
        self.mix = nn.Linear(heads * config.head_width, config.width)
        self.attention_norm = nn.LayerNorm(config.width, config.epsilon)
        self.expand = nn.Linear(config.width, units)
        self.contract = nn.Linear(units, config.width)
        self.output_norm = nn.LayerNorm(config.width, config.epsilon)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        """Only attention sees the padding, which with `keep_merit` is much of a batch."""
        places = real.flatten().nonzero()[:, 0]

        def packed(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, places)

        def padded(rows: Tensor) -> Tensor:
            return rows.new_zeros(real.numel(), rows.shape[1]).index_copy_(0, places, rows).unflatten(0, real.shape)

        rows = packed(states)
        heads = padded(self.query_key_value(rows)).unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        queries, keys, values = heads
        attended = packed(attend(queries, keys, values, real).transpose(1, 2).flatten(2))
        rows = self.attention_norm(rows + self.dropout(self.mix(attended)))
        activate = functional.gelu if self._config.activation == "gelu" else functional.relu
        return padded(self.output_norm(rows + self.dropout(self.contract(activate(self.expand(rows))))))

    def emit(self, graph: Graph, states: str, lengths: str) -> str:
        shape = bert.LayerShape(self._heads, self._config.epsilon, self._config.activation, bool(self._config.pruned))
        return bert.emit_layer(graph, graph.name_of(self), states, lengths, shape)


class TransformerEncoder(Encoder):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.width, self.longest = config.width, config.positions
        if any(depth >= config.layers for depth, _ in config.keep_tokens):
            raise RasorError(
                f"keep_tokens names a layer past this encoder's {config.layers}; lower it, or set it to []"
            )
        self.tokens = nn.Embedding(config.vocabulary, config.embedding_width)
        self.positions = nn.Embedding(config.positions, config.embedding_width)
        self.segments = nn.Embedding(config.segments, config.embedding_width) if config.segments else None
        self.norm = nn.LayerNorm(config.embedding_width, config.epsilon)
        narrow = config.embedding_width != config.width
        self.widen = nn.Linear(config.embedding_width, config.width) if narrow else None
        self.layers = nn.ModuleList(TransformerLayer(config, *sizes) for sizes in config.layer_sizes)
        self.selectors = nn.ModuleDict(
            {
                str(depth): TokenSelector(self.width, keep, config.keep_merit * depth)
                for depth, keep in config.keep_tokens
            }
        )
        self.layout: nn.Embedding | None = None
        if config.layout:
            self.layout = nn.Embedding(LAYOUT_ROWS, config.embedding_width, padding_idx=0)
            nn.init.zeros_(self.layout.weight)
        self.tokens.requires_grad_(False)  # few of the rows would be seen, and updating all is slow

    def freeze(self, layers: int) -> None:
        """The embeddings too, so that no gradient has to pass through these layers."""
        if layers > len(self.layers):
            raise RasorError(f"frozen_layers is more than this encoder's {len(self.layers)} layers; lower it")
        for part in (self.positions, self.segments, self.layout, self.norm, self.widen, *self.layers[:layers]):
            if part is not None:
                part.requires_grad_(False)

    def borrow_selectors(self, earlier: "TransformerEncoder") -> None:
        """Each selector starts as the nearest of the earlier ones, since a random one would drop the answers."""
        for depth, selector in self.selectors.items() if earlier.selectors else ():
            nearest = min(earlier.selectors, key=lambda other: abs(int(other) - int(depth)))
            selector.load_state_dict(earlier.selectors[nearest].state_dict())

    def forward(self, inputs: Tensors, targets: Targets | None = None) -> Encoded:
        states = self.tokens(inputs["token_ids"]) + self.positions.weight[: inputs["token_ids"].shape[1]]
        if self.layout:
            states = states + _LAYOUT_GAIN * self.layout(inputs["layout_ids"]).sum(dim=2)
        states = self.norm(states + self.segments(inputs["segment_ids"]) if self.segments else states)
        rows = passage_rows(self.widen(states) if self.widen else states, inputs)
        loss: Tensor | float = 0.0
        for depth, layer in enumerate(self.layers):
            if str(depth) in self.selectors:
                rows, of_selector = self.selectors[str(depth)](rows, targets)
                loss = loss + of_selector / len(self.selectors)
            rows.states = layer(rows.states, rows.real)
            if targets and depth in targets.states:
                error = imitation_error(rows, targets.states[depth], inputs["passage_starts"])
                loss = loss + _IMITATION_WEIGHT * error / len(targets.states)
        return Encoded(rows.states, rows.positions, rows.in_passage, rows.states[:, 0], loss)

    def emit(self, graph: Graph) -> EncodedValues:
        op = graph.op
        token_ids, segment_ids, rows = bert.emit_subword_inputs(graph)
        layout = None
        if self.layout:
            layout = graph.embed(graph.input("layout_ids", INT64, ["batch", "tokens", 3]), self.layout)
            layout = op("Mul", op("ReduceSum", layout, [2], keepdims=0), _LAYOUT_GAIN)
        rows.states = bert.emit_embeddings(graph, graph.name_of(self), token_ids, segment_ids, self.norm.eps, layout)
        lengths = ""
        for depth, layer in enumerate(self.layers):
            if str(depth) in self.selectors:
                rows, lengths = self.selectors[str(depth)].emit(graph, rows), ""  # type: ignore[operator]
            lengths = lengths or bert.emit_lengths(graph, rows)
            rows.states = layer.emit(graph, rows.states, lengths)  # type: ignore[operator]
        return EncodedValues(rows.states, rows.positions, rows.in_passage, op("Gather", rows.states, 0, axis=1))
