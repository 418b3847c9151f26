"""A small network that guesses which windows of a text hold the answer, from their words alone."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Tensors
from rasor._reading.skimming import SCORES, STRETCH
from rasor._runtime.graphs.graph import FLOAT, INT64, NamedGraph
from rasor._runtime.layout import LAYOUT_ROWS

_WIDTH, _WANTS, _UNITS = 64, 4, 32
_MATCHES, _REACHES = 3, 4  # a like word, the same word, the same two words; in 1, 3 and 5 stretches, and the window
_PHRASE = 5  # tokens
_ID_BASE = 2**24  # makes one number of two ids
_ABSENT, _TINY = -1e4, 1e-6
_DROPOUT = 0.1


class SkimmerModel(nn.Module):
    """Each stretch is scored by the question's words in and around it, and by whether it has what is asked for.

    A word counts for more the fewer stretches hold it. Ids of -1 are padding.
    """

    _embeddings: Tensor

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        normalised = functional.layer_norm(embeddings - embeddings.mean(dim=0), embeddings.shape[1:])
        self.register_buffer("_embeddings", normalised, persistent=False)
        self.narrow = nn.Linear(embeddings.shape[1], _WIDTH, bias=False)
        self.layout = nn.Embedding(LAYOUT_ROWS, _WIDTH, padding_idx=0)
        nn.init.zeros_(self.layout.weight)
        self.passage_phrases, self.question_phrases = (
            nn.Conv1d(_WIDTH, _WIDTH, _PHRASE, padding="same") for _ in range(2)
        )
        self.focus, self.want = nn.Linear(_WIDTH, _WANTS), nn.Linear(_WIDTH, _WIDTH + 1)
        self.importance = nn.Linear(_WIDTH + _MATCHES - 1, _MATCHES)
        features = _MATCHES * _REACHES + 2 * _WANTS
        self.hidden, self.score = nn.Linear(features, _UNITS), nn.Linear(_UNITS + features, 1)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, inputs: Tensors) -> Tensor:
        """`[questions, windows]`"""
        asked, ids = inputs["question_ids"], inputs["token_ids"]
        asked_words, words = self.dropout(self._words(asked)), self._words(ids)
        question = _with_phrases(asked_words, self.question_phrases)
        passage = _with_phrases(words + self.layout(inputs["layout_ids"]).sum(dim=2), self.passage_phrases)

        shares = self.focus(question).masked_fill(asked[..., None] < 0, _ABSENT).softmax(dim=1)
        wants, wants_early = self.want(shares.transpose(1, 2) @ question).split(_WIDTH, dim=2)
        offered = _best_products(passage, wants.flatten(0, 1) / _WIDTH**0.5)
        early = inputs["earliness"][:, None, None] * wants_early.flatten()
        offers = [each.unflatten(2, (-1, _WANTS)) for each in (offered + early, _with_neighbours(offered))]

        # From here the questions' tokens stand in one row, with no padding.
        is_real, is_asked = ids[:, ::STRETCH] >= 0, asked >= 0
        like = _best_products(
            *(functional.normalize(each, dim=-1, eps=_TINY) for each in (words, asked_words[is_asked]))
        )
        same = [_holds(ids, asked[is_asked]), _holds(_pairs(ids), _pairs(asked)[is_asked])]
        rarity = torch.stack([(is_real.sum() / (each.sum(dim=(0, 1)) + 0.5)).log() for each in same], dim=1)
        importance = functional.softplus(self.importance(torch.cat([question[is_asked], rarity], dim=1))) / _REACHES
        belongs = functional.one_hot(is_asked.nonzero()[:, 0], len(asked))
        covered = []
        for match, weights in zip((like.relu().square(), *same), importance.T, strict=True):
            near = _with_neighbours(match)
            reaches = match, near, _with_neighbours(near), match.amax(dim=1, keepdim=True)
            covered += [(each @ (belongs * weights[:, None])).expand(*is_real.shape, -1)[..., None] for each in reaches]

        features = torch.cat([*covered, *offers], dim=3)
        scores = self.score(torch.cat([self.hidden(features).relu(), features], dim=3))[..., 0]
        return scores.masked_fill(~is_real[..., None], _ABSENT).logsumexp(dim=1).T

    def to_onnx(self) -> bytes:
        """For one question. The narrowed embeddings are stored as a table."""
        weights = {name: each for name, each in self.state_dict().items() if not name.startswith("narrow.")}
        table = self.narrow(self._embeddings)
        weights["words.weight"] = functional.pad(table, (0, 0, 0, 1))  # the last row, which -1 names, is zero
        graph = NamedGraph({name: each.detach().cpu().numpy() for name, each in weights.items()}, "int8")
        return graph.serialize({SCORES: (_emit(graph), FLOAT, 1)})

    def _words(self, ids: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        rows = self.narrow(self._embeddings[distinct]) * (distinct >= 0)[:, None]
        return functional.embedding(places, rows)


def _with_phrases(words: Tensor, phrases: nn.Conv1d) -> Tensor:
    return words + phrases(words.transpose(1, 2)).transpose(1, 2).relu()


def _best_products(tokens: Tensor, vectors: Tensor) -> Tensor:
    """`[windows, stretches, vectors]`: each vector's largest product with a token of the stretch."""
    return _pooled(tokens @ vectors.T, STRETCH, STRETCH, 0)


def _with_neighbours(values: Tensor) -> Tensor:
    """The largest of each stretch and the two beside it."""
    return _pooled(values, 3, 1, 1)


def _pooled(values: Tensor, size: int, stride: int, padding: int) -> Tensor:
    """Along the second of three axes. As an image with its channels last, this is vectorised."""
    image = values.contiguous().unsqueeze(1).permute(0, 3, 1, 2)
    return functional.max_pool2d(image, (1, size), (1, stride), (0, padding)).permute(0, 2, 3, 1).squeeze(1)


def _holds(ids: Tensor, asked: Tensor) -> Tensor:
    distinct, places = asked.unique(return_inverse=True)
    found = torch.searchsorted(distinct, ids).clamp(max=len(distinct) - 1)
    is_asked = (distinct[found] == ids).float().unflatten(1, (-1, STRETCH))
    counts = is_asked.new_zeros(*is_asked.shape[:2], len(distinct))
    return counts.scatter_add_(2, found.unflatten(1, (-1, STRETCH)), is_asked).clamp(max=1)[..., places]


def _pairs(ids: Tensor) -> Tensor:
    return ids * _ID_BASE + functional.pad(ids[:, 1:], (0, 1), value=-1)


def _emit(graph: NamedGraph) -> str:
    """`SkimmerModel.forward`, step for step."""
    op = graph.op
    asked, ids = (
        graph.input("question_ids", INT64, [1, "asked"]),
        graph.input("token_ids", INT64, ["windows", "tokens"]),
    )
    layout = graph.embed(graph.input("layout_ids", INT64, ["windows", "tokens", 2]), "layout")
    earliness = op("Reshape", graph.input("earliness", FLOAT, ["windows"]), [-1, 1, 1])

    def swapped(values: str) -> str:
        return op("Transpose", values, perm=[0, 2, 1])

    def with_phrases(words: str, name: str) -> str:
        weights = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        return op("Add", words, swapped(op("Relu", op("Conv", swapped(words), *weights, auto_pad="SAME_UPPER"))))

    def by_stretch(values: str) -> str:
        shape = op("Concat", [0, -1, STRETCH], op("Shape", values, start=2), axis=0)
        return op("ReduceMax", op("Reshape", values, shape), [2], keepdims=0)

    def with_neighbours(values: str) -> str:
        return swapped(op("MaxPool", swapped(values), kernel_shape=[3], pads=[1, 1]))

    def holds(ids: str, asked: str) -> str:
        return by_stretch(op("Cast", op("Equal", op("Unsqueeze", ids, [2]), asked), to=FLOAT))

    def pairs(ids: str) -> str:
        return op("Add", op("Mul", ids, _ID_BASE), op("Pad", ids, [0, -1, 0, 1], -1))

    def unit(values: str) -> str:
        return op("Div", values, op("Max", op("ReduceL2", values, [2]), _TINY))

    asked_words, words = graph.embed(asked, "words"), graph.embed(ids, "words")
    question = with_phrases(asked_words, "question_phrases")
    passage = with_phrases(op("Add", words, op("ReduceSum", layout, [2], keepdims=0)), "passage_phrases")

    wanted = graph.linear(op("MatMul", op("Softmax", swapped(graph.linear(question, "focus"))), question), "want")
    wants, wants_early = graph.ops("Split", 2, swapped(wanted), [_WIDTH, 1], axis=1)
    offered = by_stretch(op("MatMul", passage, op("Div", wants, _WIDTH**0.5)))
    offers = op("Add", offered, op("Mul", earliness, wants_early)), with_neighbours(offered)

    is_real = by_stretch(op("Cast", op("Unsqueeze", op("Greater", ids, -1), [2]), to=FLOAT))
    like = op("Relu", by_stretch(op("MatMul", unit(words), swapped(unit(asked_words)))))
    same = holds(ids, asked), holds(pairs(ids), pairs(asked))
    counts = (op("Add", op("ReduceSum", each, [0, 1]), 0.5) for each in same)
    rarity = (swapped(op("Log", op("Div", op("ReduceSum", is_real), count))) for count in counts)
    importance = op("Softplus", graph.linear(op("Concat", question, *rarity, axis=2), "importance"))
    importance_of = graph.ops("Split", _MATCHES, op("Div", importance, float(_REACHES)), axis=2, num_outputs=_MATCHES)
    covered = []
    for match, weights in zip((op("Mul", like, like), *same), importance_of, strict=True):
        near = with_neighbours(match)
        reaches = match, near, with_neighbours(near), op("ReduceMax", match, [1])
        covered += [op("Expand", op("MatMul", each, weights), op("Shape", is_real)) for each in reaches]

    features = op("Concat", *covered, *offers, axis=2)
    scores = graph.linear(op("Concat", op("Relu", graph.linear(features, "hidden")), features, axis=2), "score")
    return op("ReduceLogSumExp", op("Where", op("Greater", is_real, 0.0), scores, _ABSENT), [1, 2], keepdims=0)
