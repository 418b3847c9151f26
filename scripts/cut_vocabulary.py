"""Cut a multilingual encoder's vocabulary to the pieces that rasor's seven languages use.

    pip install wordfreq
    python scripts/cut_vocabulary.py cross-encoder/mmarco-mMiniLMv2-L12-H384-v1 base

Four fifths of such a model are the embeddings of pieces of other languages.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import regex
import torch
import wordfreq
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
WORDS = 120_000
# With these kept, every Latin word and every number can still be spelled.
ALWAYS_KEPT = regex.compile(r"▁?[\p{Latin}\p{P}\p{S}\p{N}]?|[▁!-@\[-`{-~]+")
PICTURE = regex.compile(r"[\U00010000-\U0010ffff]")


def uses(tokenizer: Tokenizer) -> Counter[int]:
    """How often each piece occurs in running text, with some words capitalised as on a form."""
    counts: Counter[int] = Counter()
    for language in LANGUAGES:
        words = wordfreq.top_n_list(language, WORDS)
        frequencies = wordfreq.get_frequency_dict(language)
        for spell, share in ((str.lower, 1.0), (str.capitalize, 0.3), (str.upper, 0.05)):
            encodings = tokenizer.encode_batch([spell(word) for word in words], add_special_tokens=False)
            for word, encoding in zip(words, encodings, strict=True):
                for piece in encoding.ids:
                    counts[piece] += share * frequencies[word]
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("out", type=Path)
    parser.add_argument("--revision", default="main")
    parser.add_argument("--pieces", type=int, default=54_000)
    arguments = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(arguments.model, revision=arguments.revision)
    stored = json.loads(tokenizer.backend_tokenizer.to_str())
    pieces = stored["model"]["vocab"]
    kept = set(tokenizer.all_special_ids)
    kept |= {i for i, (piece, _) in enumerate(pieces) if ALWAYS_KEPT.fullmatch(piece) and not PICTURE.search(piece)}
    for piece, _ in uses(tokenizer.backend_tokenizer).most_common():
        if len(kept) >= arguments.pieces:
            break
        kept.add(piece)
    order = sorted(kept)

    model = AutoModel.from_pretrained(arguments.model, revision=arguments.revision)
    rows = model.get_input_embeddings().weight.detach()[order]
    model.set_input_embeddings(
        torch.nn.Embedding.from_pretrained(rows, freeze=False, padding_idx=tokenizer.pad_token_id)
    )
    model.config.vocab_size = len(order)
    model.save_pretrained(arguments.out)

    tokenizer.save_pretrained(arguments.out)
    stored["model"]["vocab"] = [pieces[i] for i in order]
    for token in stored["added_tokens"]:
        token["id"] = order.index(token["id"])
    (arguments.out / "tokenizer.json").write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    main()
