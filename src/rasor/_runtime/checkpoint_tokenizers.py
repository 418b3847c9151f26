"""A checkpoint's tokenizer as transformers builds it, with no transformers.

The files name a class of tokenizer, which need not be the model's own. BERT's and RoBERTa's classes take only the
vocabulary from `tokenizer.json`, and all else from their settings. Any other class gets that file as it is.
"""

from itertools import groupby
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, processors

from rasor._runtime.checkpoints import CheckpointFiles
from rasor._text.files import read_json

Settings = dict[str, Any]

_LIKE_BERT = ("bert", "convbert", "distilbert", "electra", "layoutlm", "mobilebert", "squeezebert")
_LIKE_ROBERTA = ("bart", "longformer", "roberta")
_LIKE_XLM_ROBERTA = ("camembert", "xlmroberta")
_WITHOUT_SEGMENTS = ("distilbert", *_LIKE_ROBERTA, *_LIKE_XLM_ROBERTA)


def can_read_tokenizer(files: CheckpointFiles) -> bool:
    is_built_here = _family(files) in (*_LIKE_BERT, *_LIKE_ROBERTA)
    return is_built_here or (files.tokenizer / "tokenizer.json").is_file()


def read_tokenizer(files: CheckpointFiles) -> Tokenizer:
    folder, family = files.tokenizer, _family(files)
    settings, whole = _settings(folder), folder / "tokenizer.json"
    stored = Tokenizer.from_file(str(whole)) if whole.is_file() else None
    if family in _LIKE_BERT:
        vocabulary = stored.get_vocab(False) if stored else models.WordPiece.read_file(str(folder / "vocab.txt"))
        tokenizer = _bert(vocabulary, settings)
    elif family in _LIKE_ROBERTA:
        model = stored.model if stored else models.BPE.from_file(str(folder / "vocab.json"), str(folder / "merges.txt"))
        tokenizer = _roberta(model, settings)
    else:
        tokenizer = Tokenizer.from_file(str(whole))
    if family in _LIKE_XLM_ROBERTA:
        prefix = "always" if settings.get("add_prefix_space", True) else "never"
        spaces = pre_tokenizers.Metaspace(prepend_scheme=prefix)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), spaces])
    tokenizer.add_tokens(_added_tokens(folder, settings, stored))
    return with_right_segments(tokenizer, files)


def with_right_segments(tokenizer: Tokenizer, files: CheckpointFiles) -> Tokenizer:
    """A tokenizer may number the passage as a second segment, and yet never pass that on, or its model have none."""
    named = _settings(files.tokenizer).get("model_input_names")
    passes_them = "token_type_ids" in named if named else _family(files) not in _WITHOUT_SEGMENTS
    tokenizer.no_padding()
    pair = tokenizer.encode("a", "b")
    if not any(pair.type_ids) or (passes_them and _json(files.weights / "config.json").get("type_vocab_size") != 1):
        return tokenizer
    pieces, special = [], []
    for sequence, tokens in groupby(zip(pair.sequence_ids, pair.tokens, pair.ids, strict=True), lambda each: each[0]):
        if sequence is None:
            own = [(token, number) for _, token, number in tokens]
            pieces += [token for token, _ in own]
            special += own
        else:
            pieces.append("$B" if sequence else "$A")
    single = pieces[: pieces.index("$A") + 1] + pieces[pieces.index("$B") + 1 :]
    tokenizer.post_processor = processors.TemplateProcessing(single, pieces, special)
    return tokenizer


def _bert(vocabulary: dict[str, int], settings: Settings) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=_token(settings, "unk", "[UNK]")))
    tokenizer.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        strip_accents=settings.get("strip_accents"),
        lowercase=settings.get("do_lower_case", True),
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(*_frame(tokenizer, settings, "[SEP]", "[CLS]"))
    return tokenizer


def _roberta(model: models.Model, settings: Settings) -> Tokenizer:
    tokenizer, adds_space = Tokenizer(model), bool(settings.get("add_prefix_space"))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
    separator, opening = _frame(tokenizer, settings, "</s>", "<s>")
    trims = settings.get("trim_offsets", True)
    tokenizer.post_processor = processors.RobertaProcessing(separator, opening, trims, adds_space)
    return tokenizer


def _frame(tokenizer: Tokenizer, settings: Settings, separator: str, opening: str) -> list[tuple[str, int]]:
    tokens = [_token(settings, "sep", separator), _token(settings, "cls", opening)]
    tokenizer.add_special_tokens(tokens)
    numbers = tokenizer.get_vocab()
    return [(token, numbers[token]) for token in tokens]


def _token(settings: Settings, role: str, usual: str) -> str:
    given = settings.get(f"{role}_token") or usual
    return given["content"] if isinstance(given, dict) else given


def _added_tokens(folder: Path, settings: Settings, stored: Tokenizer | None) -> list[AddedToken]:
    """In the order of their numbers. Each release of transformers has kept them in another file."""
    tokens = {number: AddedToken(text) for text, number in _json(folder / "added_tokens.json").items()}
    if stored:
        tokens |= stored.get_added_tokens_decoder()
    for number, described in settings.get("added_tokens_decoder", {}).items():
        tokens[int(number)] = AddedToken(**{key: value for key, value in described.items() if key != "__type"})
    return [tokens[number] for number in sorted(tokens)]


def _family(files: CheckpointFiles) -> str:
    """Such as "bert", for the class `BertTokenizerFast` or, if no class is named, for the model type."""
    model = _json(files.tokenizer / "config.json") or _json(files.weights / "config.json")
    name = _settings(files.tokenizer).get("tokenizer_class") or model.get("tokenizer_class") or model.get("model_type")
    return str(name).removesuffix("Fast").removesuffix("Tokenizer").replace("-", "").lower()


def _settings(folder: Path) -> Settings:
    settings = _json(folder / "tokenizer_config.json")
    return settings if "added_tokens_decoder" in settings else settings | _json(folder / "special_tokens_map.json")


def _json(path: Path) -> dict[str, Any]:
    return read_json(path, dict, "a tokenizer's or a model's config") if path.is_file() else {}
