"""One system answering a file of questions, in a process of its own. The other benchmarks call `run`.

The peers use transformers 4.57, which is installed into a folder of its own on first use.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from machine import peak_megabytes

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
PIPELINE, INT8_PEER, ROBERTA = "transformers pipeline", "fused int8 ONNX", "RoBERTa-base pipeline"
PIPELINE_MODELS = {PIPELINE: DISTILBERT, ROBERTA: "deepset/roberta-base-squad2"}
HOME = Path(os.environ.get("RASOR_CACHE", Path.home() / ".cache" / "rasor")) / "benchmarks"
PACKAGES, INT8_FOLDER = HOME / "transformers-4.57", HOME / "distilbert-int8"


def run(system, pairs, batched=False):
    """`system` is a peer above, `commit:` and a revision of rasor, or a model, alone or after a prefix.

    The prefixes are `pipeline:` and `read-all:`.
    """
    environment = dict(os.environ)
    if system.startswith("commit:"):
        environment["PYTHONPATH"] = str(installed(system.removeprefix("commit:")))
    if system in (*PIPELINE_MODELS, INT8_PEER):
        if not PACKAGES.exists():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", PACKAGES, "transformers==4.57.6"]
            subprocess.run(pip, check=True)
        environment["PYTHONPATH"] = str(PACKAGES)
    if system == INT8_PEER and not (INT8_FOLDER / "model.onnx").exists():
        subprocess.run([sys.executable, __file__], env=environment, check=True)
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.json"
        job.write_text(json.dumps({"system": system, "pairs": pairs, "batched": batched, "started": time.time()}))
        subprocess.run([sys.executable, __file__, job], env=environment, check=True)
        return json.loads(job.read_text())


def installed(revision):
    """A folder with that revision's package. It shares its dependencies with this one."""
    clone = Path(__file__).resolve().parents[1]
    commit = subprocess.check_output(["git", "rev-parse", revision], cwd=clone, text=True).strip()
    if not (HOME / commit).exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", HOME / commit]
        subprocess.run([*pip, f"git+{clone.as_uri()}@{commit}"], check=True)
    return HOME / commit


def distilbert_as_bert():
    """The same function. ONNX Runtime's optimiser fuses BERT's attention, and misses DistilBERT's."""
    import transformers

    original = transformers.AutoModelForQuestionAnswering.from_pretrained(DISTILBERT)
    config = transformers.BertConfig(original.config.vocab_size, num_hidden_layers=6, attn_implementation="eager")
    renamed = {
        "distilbert": "bert",
        "transformer": "encoder",
        "q_lin": "self.query",
        "k_lin": "self.key",
        "v_lin": "self.value",
        "out_lin": "output.dense",
        "sa_layer_norm": "attention.output.LayerNorm",
        "ffn.lin1": "intermediate.dense",
        "ffn.lin2": "output.dense",
        "output_layer_norm": "output.LayerNorm",
    }
    weights = {
        re.sub("|".join(renamed), lambda match: renamed[match[0]], name): value
        for name, value in original.state_dict().items()
    }
    model = transformers.BertForQuestionAnswering(config).eval()
    segments = model.bert.embeddings.token_type_embeddings.weight
    model.load_state_dict(weights | {"bert.embeddings.token_type_embeddings.weight": 0 * segments})
    return model


def export_int8_peer():
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    transformers.AutoTokenizer.from_pretrained(DISTILBERT).save_pretrained(INT8_FOLDER)
    model = distilbert_as_bert()
    ids, names, plain = torch.ones(1, 8, dtype=torch.long), ["input_ids", "attention_mask"], INT8_FOLDER / "float.onnx"
    axes = {name: {0: "batch", 1: "tokens"} for name in names}
    torch.onnx.export(model, (ids, ids), plain, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
    fused = optimize_model(str(plain), "bert", num_heads=12, hidden_size=768)
    assert fused.get_fused_operator_statistics()["Attention"] == 6, "the peer would run slower than it can"
    fused.save_model_to_file(str(plain))
    quantize_dynamic(plain, INT8_FOLDER / "model.onnx", extra_options={"DefaultTensorType": 1})
    plain.unlink()


def int8_peer():
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = os.cpu_count()
    session = onnxruntime.InferenceSession(INT8_FOLDER / "model.onnx", options)
    tokenizer = Tokenizer.from_file(str(INT8_FOLDER / "tokenizer.json"))
    tokenizer.enable_truncation(384, stride=128, strategy="only_second")

    def answer(question, context):
        first, found = tokenizer.encode(question, context), []
        for window in [first, *first.overflowing]:
            ids = np.array([window.ids])
            starts, ends = (
                row[0] for row in session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
            )
            inside = np.array(window.sequence_ids) == 1
            allowed = np.triu(np.tril(np.outer(inside, inside), 29))
            table = np.where(allowed, starts[:, None] + ends, -np.inf)
            start, end = np.unravel_index(table.argmax(), table.shape)
            found.append((table[start, end], context[window.offsets[start][0] : window.offsets[end][1]]))
        return max(found)[1]

    return answer, None


def open_system(system):
    """A function for one question, and one for many if the system has it."""
    if system == INT8_PEER:
        return int8_peer()
    if system in PIPELINE_MODELS or system.startswith("pipeline:"):
        if system in PIPELINE_MODELS:
            from transformers import pipeline
        else:
            from rasor import pipeline
        ask = pipeline("question-answering", model=PIPELINE_MODELS.get(system) or system.partition(":")[2])
        return lambda question, context: ask(question=question, context=context)["answer"], None
    from rasor import Reader

    if system.startswith("read-all:"):
        reader = Reader.load(system.removeprefix("read-all:"), read_all=True)
    else:
        reader = Reader.load(None if system.startswith("commit:") else system)
    return lambda *pair: reader.answer(*pair)[0].text, lambda pairs: list(reader.answer_many(pairs))


def work(path):
    job = json.loads(path.read_text())
    answer, answer_many = open_system(job["system"])
    pairs = job["pairs"]
    answer(*pairs[0])
    result = {"first_answer_seconds": time.time() - job["started"], "first_answer_megabytes": peak_megabytes()}
    began = time.perf_counter()
    result["answers"] = [answer(*pair) for pair in pairs]
    result["a_second"] = len(pairs) / (time.perf_counter() - began)
    result["megabytes"] = peak_megabytes()
    if job["batched"] and answer_many:
        answer_many(pairs[:64])
        began = time.perf_counter()
        answer_many(pairs)
        result["batched_a_second"] = len(pairs) / (time.perf_counter() - began)
    path.write_text(json.dumps(result))


if __name__ == "__main__":
    work(Path(sys.argv[1])) if len(sys.argv) > 1 else export_int8_peer()
