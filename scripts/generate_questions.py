"""Adds model-written questions to a training set, for a mentor to answer. For a large set, use a GPU.

python scripts/generate_questions.py train-v1.1.json --out more.json.gz

A small T5 learns from the set to name an answer in a sentence and ask for it, then does so for every sentence.
Articles that `rasor train` holds out are neither learned from nor asked about. The other given questions are written
twice, so that the new ones do not drown them.
"""

import argparse
import itertools
import os
import random
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
import transformers

from rasor import RasorError
from rasor._data.examples import Example, Reference, hold_out_articles
from rasor._data.squad import read_squad, write_squad
from rasor._outputs import Output
from rasor._progress import Progress, track
from rasor._text.words import sentence_starts
from rasor._training.settings import ValidationSettings

SEPARATOR = " question: "
PROMPT_TOKENS, REPLY_TOKENS = 128, 40
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Sentence(NamedTuple):
    prompt: str
    paragraph: Example
    start: int
    end: int


def sentences_of(paragraph):
    text = paragraph.context
    edges = [0, *sentence_starts(text, 0, len(text)), len(text)]
    title, before = paragraph.title.replace("_", " "), ""
    for start, end in itertools.pairwise(edges):
        yield Sentence(f"sentence: {text[start:end]} title: {title} before: {before}", paragraph, start, end)
        before = text[start:end]


def lessons(examples, sentences):
    """(prompt, reply) for each answer that lies within one sentence."""
    for example in examples:
        for answer, sentence in itertools.product(example.spans[:1], sentences[example.context]):
            if sentence.start <= answer.start and answer.start + len(answer.text) <= sentence.end:
                yield sentence.prompt, answer.text + SEPARATOR + example.question.strip()


def batches(items, size):
    """Of similar prompt length, in random order."""
    items = sorted(items, key=lambda item: len(item[0]) * random.uniform(0.9, 1.1))
    groups = [items[start : start + size] for start in range(0, len(items), size)]
    return random.sample(groups, len(groups))


def encode(tokenizer, texts, longest):
    encoded = tokenizer(list(texts), padding=True, truncation=True, max_length=longest, return_tensors="np")
    return {name: torch.from_numpy(encoded[name]).to(DEVICE) for name in ("input_ids", "attention_mask")}


def learn(model, tokenizer, pairs, epochs, size):
    plan = [batch for _ in range(epochs) for batch in batches(pairs, size)]
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(plan) // 20, len(plan))
    model.train()
    with Progress("learning", len(plan)) as bar:
        for batch in plan:
            prompts, replies = zip(*batch, strict=True)
            wanted = encode(tokenizer, replies, REPLY_TOKENS)
            labels = wanted["input_ids"].masked_fill(wanted["attention_mask"] == 0, -100)
            with torch.autocast("cuda", torch.bfloat16, enabled=DEVICE == "cuda"):
                loss = model(**encode(tokenizer, prompts, PROMPT_TOKENS), labels=labels).loss
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            bar.advance(note=f"loss {loss.item():.3f}")


def ask(model, tokenizer, sentences, draws, size):
    """Each distinct, whole question whose answer is in its sentence."""
    model.eval().to(torch.bfloat16 if DEVICE == "cuda" else torch.float32)
    sampling = {"do_sample": True, "top_k": 20, "temperature": 0.9, "num_return_sequences": draws}
    plan = batches(sentences, size)
    for batch in track(plan, "asking", len(plan)):
        prompts = encode(tokenizer, (sentence.prompt for sentence in batch), PROMPT_TOKENS)
        replies = model.generate(**prompts, **sampling, max_new_tokens=REPLY_TOKENS)
        texts = tokenizer.backend_tokenizer.decode_batch(replies.tolist())
        for number, sentence in enumerate(batch):
            for text in dict.fromkeys(texts[number * draws : (number + 1) * draws]):
                answer, _, question = text.strip().partition(SEPARATOR)
                start = sentence.paragraph.context.find(answer, sentence.start, sentence.end)
                if answer and question.endswith("?") and start >= 0:
                    yield replace(sentence.paragraph, question=question, references=(Reference(answer, start),))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="gets the given questions and the new ones")
    parser.add_argument("--model", default="google/flan-t5-small")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--draws", type=int, default=8, help="for each sentence")
    parser.add_argument("--batch-size", type=int, default=256)
    arguments = parser.parse_args()
    output = Output(arguments.out)
    transformers.set_seed(0)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every shape

    examples = read_squad(arguments.data)
    training, _ = hold_out_articles(examples, ValidationSettings().held_out_questions)
    paragraphs = {example.context: replace(example, marked=()) for example in training}
    sentences = {text: list(sentences_of(paragraph)) for text, paragraph in paragraphs.items()}
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # for .bin weights, it would open a pull request on the model
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(arguments.model, use_safetensors=True).to(DEVICE)
    learn(model, tokenizer, list(lessons(training, sentences)), arguments.epochs, arguments.batch_size)
    asked = ask(model, tokenizer, itertools.chain(*sentences.values()), arguments.draws, 2 * arguments.batch_size)
    written = [replace(example, id=f"generated-{number}") for number, example in enumerate(asked)]
    again = [replace(example, id=f"{example.id}-again") for example in training]
    write_squad(examples + again + written, output)
    print(
        f"wrote {len(examples)} given, {len(again)} repeated and {len(written)} generated questions to {arguments.out}"
    )


if __name__ == "__main__":
    try:
        main()
    except RasorError as error:
        sys.exit(str(error))
