"""How often a `clause` field quotes the clause that CUAD's lawyers labelled (Hendrycks et al. 2021).

python benchmarks/clauses.py CUAD_v1.json

Each contract is asked for every kind of clause that it has, and for a tenth of those that it lacks. A cell is right if
it holds 90% of a labelled passage. It is too long if it is over twice the smallest numbered clause around that passage,
as rasor divides the text. The contracts are 35 of the fifth that the judge never saw. The reader's recipes hold out
only the first 8 of them. `--fit` takes others of that fifth, and prints the weights for `rasor._fields.clauses`.
"""

import argparse
import gzip
import json
import random
import tomllib
import zlib
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from rasor import Document, Reader, extract
from rasor._fields import clauses
from rasor._fields.extraction import Extractor
from rasor._fields.fields import read_fields
from rasor._progress import track

MEASURED = 35
QUESTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def contracts(path, to_fit):
    """Each one's document, its questions, and the labelled places of each kind."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
        articles = sorted(
            (zlib.crc32(each["title"].encode()), n, each) for n, each in enumerate(json.load(stream)["data"])
        )
    unseen = [each for each in articles if each[0] % 5 == 0]
    for digest, _, article in unseen[MEASURED:] if to_fit else unseen[:MEASURED]:
        [contract], chance = article["paragraphs"], random.Random(digest)
        places = {
            asked.get("category") or asked["id"].rpartition("__")[2]: [
                (each["answer_start"], each["answer_start"] + len(each["text"])) for each in asked["answers"]
            ]
            for asked in contract["qas"]
        }
        kinds = [kind for kind in QUESTIONS if kind in places and (places[kind] or chance.random() < 0.1)]
        questions = {kind: chance.choice(QUESTIONS[kind]) for kind in kinds}
        if questions:
            yield Document(contract["context"]), questions, places


def holds(found, place):
    return min(found.end, place[1]) - max(found.start, place[0]) >= 0.9 * (place[1] - place[0])


def measure(chosen, reader):
    cells, parts, absent = [], [], []
    for document, questions, places in chosen:
        fields = {kind: {"question": question, "type": "clause", "many": True} for kind, question in questions.items()}
        fields |= {f"one {kind}": keys | {"many": False} for kind, keys in fields.items()}
        [record], lines = extract(fields, document, reader), clauses.Clauses(document).lines
        for kind in questions:
            answer, wanted = record[f"one {kind}"], places[kind]
            if not wanted:
                absent.append(answer is None)
                continue
            held = [place for place in wanted if answer and holds(answer, place)]
            around = ([each for each in line if each.number and not each.is_item] or line for line in lines)
            sections = [
                line[0] for line in around if any(line[0].start < end and start < line[0].end for start, end in held)
            ]
            is_short = bool(held) and len(answer.text) <= 2 * sum(each.end - each.start for each in set(sections))
            cells.append((bool(held), is_short, answer is None, bool(answer) and f"one {kind}" not in record.check))
            found = sum(any(holds(each, place) for each in record[kind]) for place in wanted)
            useful = sum(any(holds(each, place) for place in wanted) for each in record[kind])
            parts.append((found, len(wanted), useful, len(record[kind])))
    right, short, empty, unflagged = np.array(cells).T
    found, labelled, useful, given = np.sum(parts, axis=0)
    print(f"{len(cells)} clauses: {right.mean():.1%} right, {short.mean():.1%} also short, {empty.mean():.1%} empty")
    print(f"{unflagged.mean():.1%} unflagged, of which {1 - right[unflagged].mean():.1%} are wrong")
    print(f"{len(absent)} that a contract lacks: {np.mean(absent):.1%} empty")
    print(
        f"with many: {found / labelled:.1%} of the labelled passages, and {useful / given:.1%} of the clauses hold one"
    )


def fit(chosen, reader):
    trials = []
    for document, questions, places in chosen:
        [reading] = Extractor(read_fields(questions), reader, warn=None).readings([document])
        for kind, judgement in zip(questions, reader._judge.judge([*questions.values()], document), strict=True):
            features = reading.clauses.features(questions[kind], reading.decisions[kind], judgement)
            right = [
                any(a < line[0].end and line[0].start < b for a, b in places[kind]) for line in reading.clauses.lines
            ]
            trials.append((features, np.array([*right, not any(right)])))

    def log_chances(features, weights):
        scores = np.append(features @ weights[:-1], weights[-1])
        return scores - logsumexp(scores)

    def loss(weights):
        return 0.05 * weights[:-1] @ weights[:-1] - sum(
            logsumexp(log_chances(own, weights)[right]) for own, right in trials
        )

    weights = minimize(loss, np.append(clauses._WEIGHTS, clauses._OF_NONE)).x
    rows, signs = [], []
    for features, right in trials:
        *chances, none = np.exp(log_chances(features, weights))
        for best in np.argsort(chances)[::-1][:3]:
            rows.append(clauses.score_features(chances[best], none))
            signs.append(1 if right[best] else -1)
    signed = np.array(rows) * np.array(signs)[:, None]
    calibration = minimize(lambda own: np.logaddexp(0, -signed @ own).sum(), clauses._CALIBRATION).x
    print(f"_WEIGHTS {weights[:-1].round(2).tolist()}, _OF_NONE {weights[-1]:.2f}")
    print(f"_CALIBRATION {calibration.round(2).tolist()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cuad", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--contracts", type=int, default=MEASURED, help="how many to take")
    arguments = parser.parse_args()
    chosen = list(contracts(arguments.cuad, arguments.fit))[: arguments.contracts]
    (fit if arguments.fit else measure)(track(chosen, "contracts", len(chosen)), Reader.load())


if __name__ == "__main__":
    main()
