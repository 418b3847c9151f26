"""How often the keyword search finds a question's paragraph, in a folder of each language and in one of them all.

python benchmarks/search_languages.py dev-v1.1.json.gz germanquad-test.json.gz piaf.json.gz faquad.json.gz

No model reads. Each question is also asked without its accents, and with two letters swapped in its two longest words.
"""

import argparse
import random
import unicodedata
from pathlib import Path
from statistics import fmean

from open_questions import misspelt

from rasor import Document
from rasor._data.squad import read_squad
from rasor._search.collection import Collection, Options
from rasor._search.retrieval import best_passages, log_priors


def articles_in(examples):
    """Each article's text, and where each paragraph lies in it."""
    texts, places = {}, {}
    for each in examples:
        if each.context not in places:
            before = texts.get(each.article, "")
            texts[each.article] = f"{before}{each.context}\n\n"
            places[each.context] = each.article, len(before), len(before) + len(each.context)
    return texts, places


def found(collection, places, asked, questions):
    """In percent: the paragraph is first, it is among the best five, and the spelling was changed."""
    store, results = collection._store, []
    for example, question in zip(asked, questions, strict=True):
        meant, (article, start, end) = collection.as_read(question, Options(), lambda _: None), places[example.context]
        best = map(store.passage, best_passages(log_priors(store, meant), 5))
        right = [origin.id == article and each.start < end and start < each.end for each, origin in best]
        results.append((right[0], any(right), meant != question))
    return [f"{100 * fmean(column):.1f}" for column in zip(*results, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--questions", type=int, default=900)
    arguments = parser.parse_args()
    sets = {path.name: read_squad(path) for path in arguments.data}
    articles = {name: articles_in(examples) for name, examples in sets.items()}
    folders = {name: [Document(text, id=key) for key, text in each[0].items()] for name, each in articles.items()}
    mixed = Collection(document for folder in folders.values() for document in folder)
    print("| questions | asked | first | in five | respelt |\n| --- | --- | --- | --- | --- |")
    for name, examples in sets.items():
        chance, own = random.Random(0), Collection(folders[name])
        asked = chance.sample(examples, min(len(examples), arguments.questions))
        questions = [each.question for each in asked]
        for how, collection, worded in [
            ("as written", own, questions),
            (
                "no accents",
                own,
                [unicodedata.normalize("NFKD", q).encode("ascii", "ignore").decode() for q in questions],
            ),
            ("misspelt", own, [misspelt(each, chance) for each in questions]),
            ("of all languages", mixed, questions),
        ]:
            print("", name, how, *found(collection, articles[name][1], asked, worded), "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
