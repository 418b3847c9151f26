import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest

from rasor import RasorError, RasorWarning
from rasor._training import recipe as recipes
from rasor._training.recipe import as_overrides, as_toml, built_in_recipes, load_recipe
from rasor._training.settings import GROUP_OF, GROUPS, Recipe


@pytest.fixture
def load(tmp_path):
    def call(text, *overrides):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8", newline="")
        return load_recipe(str(tmp_path / "mine.toml"), overrides)

    return call


def another_value(key):
    """A valid one that is not the default."""
    usual = Recipe().flat()[key]
    chosen = {"objective": "bio-crf", "question_parts": "aligned", "schedule": "linear", "precision": "int8"}
    chosen |= {"keep_tokens": [[3, 96]], "keep_merit": 0.25, "layout": True, "skimmer": True, "least_lift": 0.2}
    chosen |= {"sources": [{"kind": "forms", "weight": 2.0}], "languages": ["de"]}
    by_type = {bool: not usual, str: "other", float: 0.125, int: 17}
    return chosen[key] if key in chosen else by_type[type(usual)]


def test_every_key_reaches_its_own_group_however_it_is_written(load):
    for group, keys in GROUPS.items():
        for key in keys:
            value = another_value(key)
            written = "[{ kind = 'forms', weight = 2 }]" if key == "sources" else json.dumps(value)
            expected = msgspec.json.decode(msgspec.json.encode(Recipe()))
            expected[group][key] = value
            for recipe in (
                load(f"{key} = {written}"),
                load(f"[{group}]\n{key} = {written}"),
                load(f"{group}.{key} = {written}"),
                load("", *as_overrides({key: value})),
                load("", *as_overrides({f"{group}.{key}": value})),
                load("", *as_overrides({group: {key: value}})),
            ):
                assert msgspec.json.decode(msgspec.json.encode(recipe)) == expected


def test_a_key_alone_is_never_ambiguous():
    names = ["auto", "extends", *GROUPS, *(key for keys in GROUPS.values() for key in keys)]
    assert len(names) == len(set(names))


def test_a_table_changes_only_the_keys_that_it_gives(load):
    mine = load("\ufeffextends = 'fast'\r\nseed = 4\r\n[batches]\r\nepochs = 3\r\n", "optimizer.warmup = 0.5")
    assert mine.flat() == load_recipe("fast").flat() | {"seed": 4, "epochs": 3, "warmup": 0.5}


def test_a_key_that_is_given_is_no_longer_automatic_with_or_without_its_group(load):
    assert load("auto = ['batches.epochs', 'abstain']").auto == ("epochs", "abstain")
    assert load("auto = ['batches.epochs', 'abstain']", "epochs=2").auto == ("abstain",)
    assert load("auto = ['epochs', 'abstain']", "no_answer.abstain=true").auto == ("epochs",)
    mine = load("extends = 'finetune'\n[batches]\nepochs = 2")
    assert set(load_recipe("finetune").auto) - set(mine.auto) == {"epochs"}


def test_of_two_overrides_the_later_wins_with_a_warning():
    with pytest.warns(RasorWarning, match="epochs is set twice; the later value, 3, is used"):
        assert load_recipe("paper", ["epochs=2", "batches.epochs=3"]).batches.epochs == 3


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("epochs = 1\n[batches]\nepochs = 2", [], "gives epochs twice, on its own and under [batches]"),
        ("[batches]\nepochs = 1\nepochs = 2\n", [], "a key is given twice (at line 3"),
        ("[model]\nepochs = 2", [], "epochs is not in the group model; write it under [batches], or as batches.epochs"),
        ("", ["optimizer.epochs=2"], "epochs is not in the group optimizer; write it under [batches]"),
        ("[model]\nextends = 'fast'", [], "write extends above the first [group]"),
        ("[model]\nauto = []", [], "write auto above the first [group]"),
        ("[optimiser]\nwarmup = 0.1", [], "no group optimiser; did you mean optimizer?"),
        ("", ["training.epochs=2"], "no group training; write it under [batches]"),
        ("[zzz]", [], "the groups are model, recurrent"),
        ("[teacher]\nteacher_weight = 0.5", [], "teacher is a key, not a group; write it under [distillation]"),
        ("batches = 3", [], "batches is a group, not a key; its keys are epochs"),
        ("[[batches]]\nepochs = 1", [], "batches is a group, not a key"),
        ("[batches]\nepoch = 3", [], "no key batches.epoch; did you mean epochs?"),
        ("[output]\nzzz = 3", [], "the keys of output are checkpoint_seconds, calibrate, precision"),
        ("[batches.epochs]\nmost = 3", [], "epochs cannot be {"),
        ("", ["batches.batch_size=0"], "batch_size cannot be 0; give a whole number that is at least 1"),
        ("warmup = 1.5", [], "warmup cannot be 1.5; give a number that is at least 0 and below 1"),
        ("", ["keep_merit=high"], 'keep_merit cannot be "high"; give a number'),
        ("", ["keep_tokens=[3, 96]"], "with each item a pair of whole numbers"),
        ("", ["abstain=yes"], "give true or false"),
        ("encoder = 2024-01-01", [], "give text in quotes"),
        ("", ["objective=spam"], 'objective cannot be "spam"; give one of span, endpoints'),
        ("auto = ['seed']", [], "with each item one of abstain, cut_tokens"),
        ("auto = [['seed']]", ["seed=1"], "auto cannot be"),
    ],
)
def test_a_mistake_is_named_with_its_cure(load, text, overrides, message):
    with pytest.raises(RasorError) as refusal:
        load(text, *overrides)
    assert message in str(refusal.value)


@pytest.mark.parametrize("name", built_in_recipes())
def test_a_built_in_recipe_is_in_groups_and_its_model_card_gives_it_back(load, name):
    stored = tomllib.loads((Path(recipes.__file__).with_name("recipes") / f"{name}.toml").read_text())
    assert stored.keys() <= {"extends", "auto", *GROUPS}
    assert load(as_toml(load_recipe(name))) == load_recipe(name)


def test_the_manual_lists_every_key_under_its_group():
    sections = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8").split("\n**`[")[1:]
    rows = [(section.partition("]")[0], line) for section in sections for line in section.splitlines()]
    named = [(group, re.sub(r"\(.*?\)", "", line).partition(":")[0]) for group, line in rows if line.startswith("- ")]
    listed = {key: group for group, keys in named for key in re.findall(r"`(\w+)`", keys)}
    assert listed | {"auto": ""} == GROUP_OF


def test_a_recipe_is_checked_without_torch():
    code = "import sys, rasor._training.recipe as r; r.load_recipe('bio-crf'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
