"""What must hold for every encoder under every objective."""

import msgspec
import numpy as np
import onnxruntime
import pytest
import torch

from rasor._models.baselines.bio_crf import BioCrfConfig
from rasor._models.baselines.match_lstm import MatchLstmConfig
from rasor._models.baselines.membership import MembershipConfig
from rasor._models.baselines.pointers import PointerConfig
from rasor._models.baselines.span_logistic import SpanLogisticConfig
from rasor._models.encoded import Targets
from rasor._models.encoders.recurrent import RecurrentConfig
from rasor._models.encoders.selection import Rows, TokenSelector
from rasor._models.encoders.transformer import TransformerConfig, attend
from rasor._models.export.graph import load_weights
from rasor._models.heads.endpoints import EndpointsConfig
from rasor._models.heads.span import SpanConfig
from rasor._models.registry import new_objective, stored_objective
from rasor._models.span_model import NetworkConfig, SpanModel, to_tensors
from rasor._runtime.graphs.quantise import quantise_rows
from rasor._runtime.tokens import padded
from rasor._training.distillation.pruning import compacted

ENCODERS = {
    "recurrent": RecurrentConfig(6, 4, 2, 5),
    "aligned": RecurrentConfig(6, 4, 1, 5, question_parts="aligned"),
    "independent": RecurrentConfig(6, 4, 1, 5, question_parts="independent"),
    "match": MatchLstmConfig(6, 4),
    "transformer": TransformerConfig(40, 8, 16, 2, 2, 24, 64, 2, 1e-12),
    "dropping": TransformerConfig(40, 16, 16, 3, 2, 24, 64, 2, 1e-12, keep_tokens=((1, 12), (2, 6))),
    "pruned": TransformerConfig(
        40, 16, 16, 2, 4, 24, 64, 2, 1e-12, keep_tokens=((1, 25),), keep_merit=0.3, pruned=((3, 5), (1, 17))
    ),
}
OBJECTIVES = {
    "span": SpanConfig(7),
    "span-logistic": SpanLogisticConfig(7),
    "endpoints": EndpointsConfig(),
    "membership": MembershipConfig(bonus=0.5),
    "bio-crf": BioCrfConfig(),
    "sequence": PointerConfig(5, every_word=True),
    "boundary": PointerConfig(5, every_word=False),
}
SIZES = [(5, 30), (1, 14), (3, 1), (8, 9)]


@pytest.fixture(params=[(encoder, objective) for encoder in ENCODERS for objective in OBJECTIVES], ids="-".join)
def model(request):
    torch.manual_seed(0)
    model = SpanModel(NetworkConfig(ENCODERS[request.param[0]], OBJECTIVES[request.param[1]])).eval()
    for weight in model.objective.parameters():
        torch.nn.init.normal_(weight)
    for selector in getattr(model.encoder, "selectors", {}).values():
        torch.nn.init.normal_(selector.score.weight)
    return model


def make_inputs(model, sizes, width=5):
    def random(size):
        return np.random.default_rng(size)

    asked, lengths = np.array(sizes).T
    if isinstance(model.config.encoder, RecurrentConfig | MatchLstmConfig):
        inputs = {
            "question": padded([random(n).normal(size=(n, 6)).astype(np.float32) for n in asked]),
            "passage": padded([random(n + 99).normal(size=(n, 6)).astype(np.float32) for n in lengths]),
            "question_lengths": asked,
        }
    else:
        ids = padded([random(n).integers(40, size=n) for n in asked + lengths + 3])
        segments = (np.arange(ids.shape[1]) >= asked[:, None] + 2).astype(np.int64)
        inputs = {
            "token_ids": ids,
            "segment_ids": segments,
            "lengths": asked + lengths + 3,
            "passage_starts": asked + 2,
        }
    return inputs | {"passage_lengths": lengths.copy(), "width": np.array(width)}


def in_torch(model, inputs):
    with torch.no_grad():
        return [output.numpy() for output in model(to_tensors(inputs, "cpu"))]


def candidates(outputs, row):
    scores, positions, no_answer = (output[row] for output in outputs)
    return {(positions[r], w): scores[r, w] for r, w in np.argwhere(scores > -1e20)} | {None: no_answer}


def test_batched_equals_single(model):
    batched = in_torch(model, make_inputs(model, SIZES))
    for row, size in enumerate(SIZES):
        assert candidates(batched, row) == pytest.approx(
            candidates(in_torch(model, make_inputs(model, [size])), 0), abs=1e-4
        )


def test_onnx_equals_pytorch(model):
    session = onnxruntime.InferenceSession(model.to_onnx("float32"))
    for width in (1, 5, 40):
        inputs = make_inputs(model, SIZES, width)
        exported, expected = session.run(["span_scores", "positions", "no_answer"], inputs), in_torch(model, inputs)
        for row in range(len(SIZES)):
            assert candidates(exported, row) == pytest.approx(candidates(expected, row), abs=1e-4, rel=1e-4)


def test_every_weight_learns_and_loads_back(model, tmp_path):
    (tmp_path / "model.onnx").write_bytes(model.to_onnx("float32"))
    loaded = SpanModel(NetworkConfig.from_stored(msgspec.to_builtins(model.config)))
    load_weights(loaded, tmp_path / "model.onnx")
    torch.testing.assert_close(loaded.state_dict(), model.state_dict())
    spans = torch.tensor([[0]] * 4), torch.tensor([[2], [3], [1], [1]])
    targets = Targets(*spans, torch.ones(4, 1), torch.ones(4, 30, 5, dtype=bool))
    loaded.loss(to_tensors(make_inputs(model, SIZES), "cpu"), targets, abstains=False).backward()
    for name, weight in loaded.named_parameters():
        if weight.requires_grad and "no_answer" not in name:
            assert weight.grad.isfinite().all(), name
            assert weight.ndim < 2 or weight.grad.any(), name


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("span", {"type": "span", "ffnn_units": 7, "dropout": 0.25}),
        ("span-logistic", {"type": "span-logistic", "ffnn_units": 7, "dropout": 0.25}),
        ("endpoints", {"type": "endpoints"}),
        ("bio-crf", {"type": "bio-crf"}),
        ("sequence-pointer", {"type": "pointer", "units": 7, "every_word": True}),
        ("boundary-pointer", {"type": "pointer", "units": 7, "every_word": False}),
    ],
)
def test_an_objective_that_the_first_release_stored_opens(name, stored):
    config = new_objective(name, units=7, dropout=0.25)
    assert stored_objective(stored) == stored_objective(msgspec.to_builtins(config)) == config


def test_a_membership_model_of_the_first_release_gets_no_bonus_and_a_new_one_keeps_its_own():
    new = stored_objective(msgspec.to_builtins(new_objective("membership", units=7, dropout=0.25)))
    earlier = stored_objective({"type": "membership"})
    assert (earlier.bonus, new.bonus) == (0, 1)
    without, with_bonus = (SpanModel(NetworkConfig(ENCODERS["independent"], each)).eval() for each in (earlier, new))
    with_bonus.load_state_dict(without.state_dict())
    inputs = to_tensors(make_inputs(without, [(2, 40)]), "cpu")
    gains = (with_bonus(inputs)[0] - without(inputs)[0])[0, 0]
    torch.testing.assert_close(gains, torch.arange(1.0, len(gains) + 1))


def test_a_selector_keeps_its_budget_and_in_training_the_answer():
    torch.manual_seed(0)
    model = SpanModel(NetworkConfig(ENCODERS["dropping"], SpanConfig(7)))
    inputs = to_tensors(make_inputs(model, SIZES), "cpu")
    assert model.encoder(inputs).mask.sum(dim=1).tolist() == [6, 6, 1, 6]
    inputs = to_tensors(make_inputs(model, [(2, 40)]), "cpu")
    for start, end in [(0, 1), (39, 40), (3, 23), (17, 20)]:
        targets = Targets(torch.tensor([[start]]), torch.tensor([[end]]), torch.ones(1, 1), None)
        encoded = model.encoder(inputs, targets)
        assert set(range(start, end)) <= set(encoded.positions[encoded.mask].tolist())


def test_a_sure_selector_keeps_fewer_tokens():
    selector = TokenSelector(1, keep=30, least_merit=0.1)
    selector.score.load_state_dict({"weight": torch.ones(1, 1), "bias": torch.zeros(1)})
    positions = torch.arange(-2, 60).expand(3, -1)
    states = torch.stack([torch.zeros(62), 50.0 * (positions[0] == 20), 50.0 * (positions[0] % 59 == 0)])[..., None]
    rows, _ = selector(Rows(states, positions, positions < 60, positions >= 0), None)
    unsure, one_place, two_places = (row[real].tolist() for row, real in zip(rows.positions, rows.real, strict=True))
    assert len(unsure) == 2 + 30
    assert one_place == [-2, -1, *range(11, 30)]  # a merit falls to a tenth over 4 ln(10) tokens
    assert two_places == [-2, -1, *range(10), *range(50, 60)]


def test_a_compacted_model_computes_the_same():
    torch.manual_seed(0)
    model = SpanModel(NetworkConfig(TransformerConfig(40, 16, 16, 2, 4, 24, 64, 2, 1e-12), SpanConfig(7))).eval()
    first, second = model.encoder.layers
    first.mix.weight.data[:, 4:12] = first.contract.weight.data[:, ::3] = second.mix.weight.data[:, 12:] = 0
    smaller, inputs = compacted(model).eval(), make_inputs(model, SIZES[:1])
    assert smaller.config.encoder.layer_sizes == ((2, 16), (3, 24))
    expected = candidates(in_torch(model, inputs), 0)
    assert candidates(in_torch(smaller, inputs), 0) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("float16", 0.01), ("int8", 0.1)])
def test_stored_weights_load_back_into_pytorch(tmp_path, precision, tolerance):
    torch.manual_seed(0)
    config = NetworkConfig(TransformerConfig(4096, 256, 256, 1, 4, 256, 64, 2, 1e-12), SpanConfig(16))
    model, loaded = SpanModel(config).eval(), SpanModel(config).eval()
    (tmp_path / "model.onnx").write_bytes(model.to_onnx(precision))
    load_weights(loaded, tmp_path / "model.onnx")
    inputs = make_inputs(model, SIZES[:1])
    expected = pytest.approx(candidates(in_torch(model, inputs), 0), abs=tolerance)
    assert candidates(in_torch(loaded, inputs), 0) == expected
    assert candidates(onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, inputs), 0) == expected
    bytes_a_weight = (tmp_path / "model.onnx").stat().st_size / sum(weight.numel() for weight in model.parameters())
    assert bytes_a_weight == pytest.approx({"float32": 4, "float16": 2, "int8": 1}[precision], rel=0.1)


def test_int8_products_cannot_saturate_16_bits():
    weights = np.random.default_rng(0).normal(0.5, 1, size=(50, 64))
    values, scales = quantise_rows(weights, for_products=True)
    assert np.abs(255 * values.astype(int).reshape(50, 32, 2).sum(axis=2)).max() < 2**15
    assert (np.abs(values * scales[:, None] - weights) <= scales[:, None] * 0.5001).all()


def test_attention_in_bf16_equals_the_fused_kernel():
    queries, keys, values = torch.randn(3, 2, 4, 9, 8, generator=torch.Generator().manual_seed(0))
    real = torch.arange(9) < torch.tensor([[9], [4]])
    with torch.autocast("cpu", dtype=torch.bfloat16):
        found = attend(queries.bfloat16(), keys.bfloat16(), values.bfloat16(), real)
    torch.testing.assert_close(found.float(), attend(queries, keys, values, real), atol=0.03, rtol=0)
