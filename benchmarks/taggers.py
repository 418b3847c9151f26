"""Trains taggers on one file of columns, and scores them on another. F1 is on the file's tokens, speed on raw text.

python benchmarks/taggers.py train.conll test.conll --systems features encoder spacy --encoder NAME

`encoder` also gives the rows for float32, and for the speed of the transformers pipeline with that encoder.
`softmax` is the same encoder with no transitions and no constraints. spaCy's `ner` starts from a blank model.
"""

import argparse
import random
import time
from pathlib import Path
from statistics import median

from machine import describe_cpu

from rasor import Tagger
from rasor._tagging.labeller import examples_of
from rasor.crf import metrics
from rasor.crf._corpora.reading import read_corpus
from rasor.crf._saving.model_file import FileColumns

TIMED_TEXTS, SPACY_EPOCHS = 500, 10


def words_of(examples):
    return [[word for (word,) in x] for x in examples.X]


def features(arguments, _):
    tagger = Tagger.train(arguments.train)
    yield "features", tagger.model.predict, tagger.tag_many


def encoder(arguments, examples):
    import transformers

    from rasor._training.tagging import train_encoder

    trained = train_encoder(examples, arguments.encoder)
    for precision in "int8", "float32":
        tagger = Tagger(trained.exported(precision))
        yield f"encoder, {precision}", tagger.model.predict, tagger.tag_many
    pipeline = transformers.pipeline(
        "token-classification", arguments.encoder, aggregation_strategy="simple", device=-1
    )
    yield "transformers pipeline, with an untrained head", None, pipeline
    yield "the same, in batches of 16", None, lambda texts: pipeline(texts, batch_size=16)


def softmax(arguments, examples):
    from rasor._models import token_model
    from rasor._training.tagging import train_encoder

    gain, token_model.TRANSITION_GAIN = token_model.TRANSITION_GAIN, 0.0
    tagger = Tagger(train_encoder(examples, arguments.encoder).exported())
    token_model.TRANSITION_GAIN, tagger.model.constraints = gain, None
    yield "encoder with no CRF, int8", tagger.model.predict, tagger.tag_many


def spacy(_, examples):
    from spacy import blank, tokens, training, util

    util.fix_random_seed(0)
    nlp = blank("en")
    nlp.add_pipe("ner")
    pairs = [
        training.Example(tokens.Doc(nlp.vocab, words), tokens.Doc(nlp.vocab, words, ents=labels))
        for words, labels in zip(words_of(examples), examples.y, strict=True)
    ]
    optimizer = nlp.initialize(lambda: pairs)
    for _ in range(SPACY_EPOCHS):
        for batch in util.minibatch(random.sample(pairs, len(pairs)), 32):
            nlp.update(batch, drop=0.1, sgd=optimizer)

    def predict(X):
        docs = nlp.pipe(tokens.Doc(nlp.vocab, words) for words in X)
        return [[f"{each.ent_iob_}-{each.ent_type_}" if each.ent_type_ else "O" for each in doc] for doc in docs]

    yield "spaCy's ner", predict, lambda texts: list(nlp.pipe(texts))


def seconds_of(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def main():
    systems = {each.__name__: each for each in (features, encoder, softmax, spacy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--systems", nargs="+", choices=systems, default=list(systems))
    parser.add_argument("--encoder", default="distilbert/distilbert-base-uncased")
    arguments = parser.parse_args()
    train, test = (examples_of(read_corpus(path), FileColumns((0,))) for path in (arguments.train, arguments.test))
    sample = random.Random(0).sample(words_of(test), min(TIMED_TEXTS, len(test.X)))
    texts, words = [" ".join(each) for each in sample], sum(map(len, sample))
    print(describe_cpu(), "| system | F1 | words a second | minutes to make |", "| --- " * 4 + "|", sep="\n")
    for name in arguments.systems:
        began = time.perf_counter()
        for title, predict, tag_many in systems[name](arguments, train):
            minutes = (time.perf_counter() - began) / 60
            f1 = f"{100 * metrics.entity_f1_score(test.y, predict(words_of(test))):.1f}" if predict else ""
            speed = words / median(seconds_of(tag_many, texts) for _ in range(3))
            print(f"| {title} | {f1} | {speed:,.0f} | {minutes:.1f} |", flush=True)
            began = time.perf_counter()


if __name__ == "__main__":
    main()
