"""A checkpoint's tokenizer, read with no transformers, against transformers."""

import json

import pytest
import tiny
import transformers

from rasor._runtime.checkpoint_tokenizers import can_read_tokenizer, read_tokenizer
from rasor._runtime.checkpoints import CheckpointFiles

QUESTION, TEXT = "Where is the Dépot?", "Mara wrote it.  The depot is in Bergen, not Zürich or 北京. kettlebell"
TOKENS = {"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "mask_token": "<pad>"}
ADDED = {"content": "kettlebell", "lstrip": False, "rstrip": False, "normalized": True, "special": False}
CASES = [
    ("bert", "wordpiece", {}),
    ("bert", "wordpiece", {"do_lower_case": False}),
    ("bert", "wordpiece", {"strip_accents": False}),
    ("bert", "wordpiece", {"do_lower_case": False, "strip_accents": True}),
    ("bert", "wordpiece", {"tokenize_chinese_chars": False}),
    ("bert", "wordpiece", {"sep_token": "<pad>"}),
    ("bert", "wordpiece", {"model_input_names": ["input_ids", "attention_mask"]}),
    ("bert", "wordpiece", {"tokenizer_class": "DistilBertTokenizerFast"}),
    ("bert", "bpe", {"tokenizer_class": "RobertaTokenizer"}),
    ("roberta", "wordpiece", {"tokenizer_class": "BertTokenizer"}),
    ("roberta", "bpe", {}),
    ("roberta", "bpe", {"add_prefix_space": True, "trim_offsets": False}),
]


def write_files(folder, model_type, kind, settings, whole=True, **config):
    made = tiny.tokenizer(kind)
    if whole:
        made.save(str(folder / "tokenizer.json"))
    else:
        made.model.save(str(folder))
    (folder / "config.json").write_text(json.dumps({"model_type": model_type, **config}))
    (folder / "tokenizer_config.json").write_text(json.dumps(TOKENS | settings))
    return CheckpointFiles("test", folder, folder)


def assert_as_transformers(files):
    theirs = transformers.AutoTokenizer.from_pretrained(files.tokenizer)(QUESTION, TEXT, return_offsets_mapping=True)
    ours = read_tokenizer(files).encode(QUESTION, TEXT)
    assert (ours.ids, ours.offsets) == (theirs["input_ids"], theirs["offset_mapping"])
    assert ours.type_ids == theirs.get("token_type_ids", [0] * len(ours.ids))


@pytest.mark.parametrize("whole", [True, False], ids=["tokenizer.json", "word list"])
@pytest.mark.parametrize(("model_type", "kind", "settings"), CASES, ids=str)
def test_its_settings_and_its_class_count(tmp_path, model_type, kind, settings, whole):
    assert_as_transformers(write_files(tmp_path, model_type, kind, settings, whole))


@pytest.mark.parametrize("add_prefix_space", [True, False])
def test_a_bert_with_the_tokenizer_of_xlm_roberta(tmp_path, add_prefix_space):
    settings = {"add_prefix_space": add_prefix_space}
    files = write_files(tmp_path, "bert", "unigram", settings, tokenizer_class="XLMRobertaTokenizer")
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path)(QUESTION, TEXT)["input_ids"]
    assert read_tokenizer(files).encode(QUESTION, TEXT).ids == theirs


def test_a_tokenizer_of_no_class_ignores_the_settings_of_one(tmp_path):
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": False}
    settings["model_input_names"] = ["input_ids", "token_type_ids", "attention_mask"]
    assert_as_transformers(write_files(tmp_path, "bert", "wordpiece", settings))


@pytest.mark.parametrize("file", ["added_tokens.json", "tokenizer_config.json"])
def test_added_tokens_stay_whole(tmp_path, file):
    number = tiny.tokenizer("wordpiece").get_vocab_size()
    settings = {"added_tokens_decoder": {number: ADDED}} if file == "tokenizer_config.json" else {}
    files = write_files(tmp_path, "bert", "wordpiece", settings, whole=False)
    if file == "added_tokens.json":
        (tmp_path / file).write_text(json.dumps({"kettlebell": number}))
    assert_as_transformers(files)
    assert number in read_tokenizer(files).encode(TEXT).ids


def test_a_model_with_one_segment_is_given_one(tmp_path):
    files = write_files(tmp_path, "roberta", "wordpiece", {"tokenizer_class": "BertTokenizer"}, type_vocab_size=1)
    assert not any(read_tokenizer(files).encode(QUESTION, TEXT).type_ids)


def test_a_word_list_of_another_class_is_not_taken_for_berts(tmp_path):
    files = write_files(tmp_path, "bert", "wordpiece", {"tokenizer_class": "BertJapaneseTokenizer"}, whole=False)
    assert not can_read_tokenizer(files)
