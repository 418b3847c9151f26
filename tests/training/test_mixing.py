"""Training on several sources, and with layout."""

import json
from collections import Counter

import pytest
import tiny

import rasor as library
from rasor._document.views import View
from rasor._reading.candidates import Search
from rasor._reading.locate import find_model
from rasor._training.recipe import load_recipe
from rasor._training.samples.batches import Plan, Supply
from rasor._training.samples.held_out import read_split
from rasor._training.samples.pool import SamplePool
from rasor._training.setup import load_trainable, set_up


def test_each_source_fills_its_weights_share_and_keeps_its_own_questions_back(small_recipe, tmp_path):
    tiny.write_json(tmp_path / "large.json", tiny.squad(100))
    tiny.write_json(tmp_path / "small.json", tiny.squad(20, seed=1))
    sources = 'sources=[{data="large.json", held_out=30}, {data="small.json", weight=3, held_out=6}]'
    recipe = load_recipe(str(small_recipe), [sources, "epochs=1"])
    parts, start = read_split(tmp_path, None, None, recipe).parts, set_up(recipe)
    assert [(part.name, len(part.training), len(part.held_out)) for part in parts] == [
        ("large", 270, 30),
        ("small", 54, 6),
    ]
    supplies = [Supply(SamplePool(part.training, start.config, start.splitter), part.weight) for part in parts]
    plan = Plan(supplies, recipe.batches, recipe.no_answer)
    seen = [sample.example.id for step in range(plan.steps) for sample in plan.batch(step)]
    assert Counter(name.split("/")[0] for name in seen) == {"large": 81, "small": 243}
    assert not set(seen) & {example.id for part in parts for example in part.held_out}


def test_a_mix_is_validated_source_by_source_and_resumes(train, tmp_path):
    settings = {"sources": '[{name="own"}, {kind="forms", questions=20, held_out=5}]', "epochs": 1}
    outcome = train(tmp_path, held_out_questions=6, **settings)
    assert outcome.status == 0
    assert "| step | EM | F1 | own | forms |" in (tmp_path / "README.md").read_text()
    assert "resuming at step" in train(tmp_path, "--resume", held_out_questions=6, **settings).err


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        ('[{kind="poems"}]', "kind is one of"),
        ("[{wieght=2}]", "wieght"),
        ("[{weight=0}]", "weight"),
        ('[{}, {data="missing.json"}]', "no file missing.json"),
        ('[{kind="forms"}]', "no source uses the training data"),
        ('[{}, {kind="forms"}, {kind="forms"}]', "two sources are called forms"),
        ('[{id_prefix="none"}]', "has no question to train on"),
        ('[{kind="cuad"}]', "names no kind of clause"),
        ('[{kind="tables"}]', "does not hold tables"),
    ],
)
def test_a_wrong_source_is_refused(train, tmp_path, sources, cause):
    assert train(tmp_path / "out", sources=sources).refused(cause)


def test_a_recipe_with_no_sources_needs_data(rasor, small_recipe, tmp_path):
    assert rasor("train", small_recipe, "--out", tmp_path).refused("--train")


def only_layout_tells(path):
    """The answer is the name that stands on a line of its own."""
    names = [name for name in tiny.NAMES if " " not in name][:6]
    rows = [
        {
            "question": "Who?",
            "context": " ".join(order).replace(f" {order[at]} ", f"\n{order[at]}\n"),
            "answer": order[at],
        }
        for order in (names[turn:] + names[:turn] for turn in range(6))
        for at in range(1, 5)
    ]
    return tiny.write_json(path, rows)


def test_a_model_with_layout_learns_what_its_tokenizer_throws_away(train, rasor, bert_encoder, tmp_path):
    data = only_layout_tells(tmp_path / "lines.json")
    settings = {"encoder": bert_encoder, "epochs": 40, "learning_rate": 0.003, "held_out_questions": 0}
    assert train(tmp_path / "out", data=data, layout="true", **settings).status == 0
    assert json.loads(rasor("evaluate", data, "--model", tmp_path / "out", "--json").out)["f1"] > 90
    assert library.Reader.load(tmp_path / "out").answer("Who?", "Ann Tom\r\nMara\r\nIvo")[0].text == "Mara"


def test_layout_needs_a_transformer(train, tmp_path):
    assert train(tmp_path, layout="true").refused("can have layout")


def near_misses(path):
    """Each text names one writer. Asking who read its subject is a near miss."""
    rows = [
        {"question": f"Who {verb} the {thing}?", "context": f"{name} wrote the {thing}.", "answer": answer}
        for thing, name in zip(("manual", "song", "letter", "report"), ("Ann", "Tom", "Mara", "Ivo"), strict=True)
        for verb, answer in (("wrote", name), ("read", ""))
    ]
    return tiny.write_json(path, rows)


def test_a_near_miss_is_learned_as_a_kind_of_no_answer(train, bert_encoder, tmp_path):
    settings = {"encoder": bert_encoder, "epochs": 150, "learning_rate": 0.003, "held_out_questions": 0}
    settings |= {"abstain": "true", "negatives": 0, "sources": "[{near_misses=true}]"}
    assert train(tmp_path / "out", data=near_misses(tmp_path / "rows.json"), **settings).status == 0
    reader, text = library.Reader.load(tmp_path / "out"), "Ann wrote the manual."
    assert reader.answer("Who wrote the manual?", text, allow_no_answer=True)[0].text == "Ann"
    assert reader.answer("Who read the manual?", text, allow_no_answer=True) == []
    [window, _] = reader._scorer.score([("Who read the manual?", [View.plain(text)])], Search(1, 5))
    assert window.near_miss > max(2, window.log_odds.max())


def test_near_misses_need_the_span_objective(train, tmp_path):
    assert train(tmp_path, objective="endpoints", sources="[{near_misses=true}]").refused("only the objective span")


def test_frozen_layers_stay_as_they_are(train, bert_encoder, tmp_path):
    settings = {"epochs": 2, "held_out_questions": 0, "precision": "float32"}
    assert train(tmp_path / "first", encoder=bert_encoder, **settings).status == 0
    assert train(tmp_path / "next", start_from=tmp_path / "first", frozen_layers=1, **settings).status == 0
    before, after = (load_trainable(find_model(tmp_path / name)).model.state_dict() for name in ("first", "next"))
    changed = {name.rsplit(".", 2)[0] for name in before if not before[name].equal(after[name])}
    assert {name for name in changed if name.startswith("encoder")} == {"encoder.layers.1", "encoder.layers.2"}
    assert train(tmp_path / "deep", encoder=bert_encoder, frozen_layers=99).refused("frozen_layers is more")
