from itertools import islice
from random import Random

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from tokenizers import Tokenizer, models, pre_tokenizers  # noqa: E402
from transformers import DebertaV2Config, DebertaV2Model  # noqa: E402

from rasor._judging.folder import JudgeFolder  # noqa: E402
from rasor._judging.judge import Reading  # noqa: E402
from rasor._models.encoders import relative  # noqa: E402
from rasor._models.judge_model import JudgeModel  # noqa: E402
from rasor._runtime.session import OnnxNetwork  # noqa: E402
from rasor._training.judging.calibration import fit_verdicts  # noqa: E402
from rasor._training.judging.cases import SILENT  # noqa: E402
from rasor._training.judging.generated import GeneratedData  # noqa: E402
from rasor._training.judging.run import read_recipe  # noqa: E402


def test_the_encoder_and_its_graph_agree_with_transformers(monkeypatch):
    monkeypatch.setattr(relative, "LAYERS", 1)
    torch.manual_seed(0)
    sizes = {"hidden_size": 384, "num_hidden_layers": 1, "num_attention_heads": 6, "intermediate_size": 1536}
    positions = {"relative_attention": True, "position_buckets": 256, "position_biased_input": False}
    attention = {"pos_att_type": ["p2c", "c2p"], "share_att_key": True, "norm_rel_ebd": "layer_norm"}
    theirs = DebertaV2Model(DebertaV2Config(vocab_size=50, initializer_range=0.06, **sizes, **positions, **attention))
    model = JudgeModel(50)
    model.encoder.load_checkpoint(theirs.state_dict())
    token_ids = torch.randint(1, 50, (1, 200))  # far distances share rows
    padded = torch.nn.functional.pad(token_ids, (0, 5))
    with torch.no_grad():
        torch.testing.assert_close(
            model.encoder(padded, padded > 0)[:, :200], theirs.eval()(token_ids)[0], atol=1e-3, rtol=0
        )
        verdicts, evidence = model(token_ids, token_ids > 0)
    network = OnnxNetwork(model.to_onnx(), JudgeFolder.outputs, "int8", threads=1)
    [found] = network.run_all([lambda: {"token_ids": token_ids.numpy()}])
    np.testing.assert_allclose(found[0], verdicts, atol=0.05)
    assert np.corrcoef(found[1][0], evidence[0])[0, 1] > 0.99


@pytest.mark.parametrize("source", ["rules", "notes"])
def test_generated_verdicts_are_balanced_and_have_evidence(source):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    assert any(source in stage.sources for stage in read_recipe().stages)
    cases = list(islice(getattr(GeneratedData(tokenizer), source)(Random(0)), 400))
    assert np.bincount([case.verdict for case in cases]).min() > 100
    assert all(bool(case.evidence) == (case.verdict != SILENT) for case in cases)
    assert not any(set("{}<>") & set(case.statement + case.text.words) for case in cases)


def test_calibration_finds_the_temperature_that_made_the_labels():
    chance = np.random.default_rng(0)
    log_odds = chance.normal(0, 5, (500, 2))
    verdicts = (np.pad(log_odds / 2, [(0, 0), (0, 1)]) + chance.gumbel(size=(500, 3))).argmax(axis=1)
    fitted = fit_verdicts([Reading([0], each[None], np.zeros(1), np.zeros(1)) for each in log_odds], verdicts)
    assert fitted.temperature == pytest.approx(2, abs=0.3)
    assert fitted.shift == pytest.approx(0, abs=0.3)
