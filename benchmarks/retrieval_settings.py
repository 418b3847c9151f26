"""F1 for each BM25 margin and weight, on the articles that training holds out, among 48 training articles.

python benchmarks/retrieval_settings.py train-v1.1.json.gz
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from folders import articles_of

from rasor import Reader
from rasor._data.examples import hold_out_articles
from rasor._data.squad import read_squad
from rasor._document.document import Document
from rasor._document.passages import cut_passages
from rasor._document.views import view_of
from rasor._evaluation.metrics import score_answer
from rasor._progress import track
from rasor._reading.answers import found_in
from rasor._reading.decision import Decision
from rasor._search.bm25 import WEIGHT
from rasor._search.retrieval import retrieve
from rasor._search.store import Entry, Store

HELD_OUT_QUESTIONS = 2000  # as the recipes have it
MARGINS, WEIGHTS = (0, 1, 2, 3, 4, 5), (0, 0.25, 0.5, 1, 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    rest, held_out = hold_out_articles(read_squad(arguments.data), HELD_OUT_QUESTIONS)
    articles = articles_of(held_out)
    articles += random.Random(0).sample(articles_of(rest), 48 - len(articles))
    store = Store.in_memory(Entry(None, cut_passages(Document("\n\n".join(each)))) for each in articles)
    reader = Reader.load(arguments.model)
    scorer, search = reader._scorer, reader._search(1, None, overlap=False)

    f1, passages = defaultdict(list), defaultdict(list)
    for example in track(random.Random(0).sample(held_out, arguments.questions), "questions", arguments.questions):
        evidence = retrieve(store, example.question, margin=WEIGHT * max(MARGINS))
        trails = [-each.log_prior / WEIGHT for each in evidence]  # in points of BM25
        windows = list(
            filter(None, scorer.score([(example.question, [view_of(each.passage) for each in evidence])], search))
        )
        for margin in MARGINS:
            passages[margin].append(sum(trail <= margin for trail in trails))
            for weight in WEIGHTS:
                weighed = [each._replace(log_prior=each.log_prior * weight / WEIGHT) for each in evidence]
                decision = Decision(scorer.config, search, weighed)
                for candidates in windows:
                    if trails[candidates.view] <= margin:
                        decision.add(candidates)
                [span] = decision.best(allow_no_answer=False)
                answer = found_in(evidence[span.document], span).answer
                f1[margin, weight].append(100 * score_answer(answer.text, example)[1])

    print("| margin | mean passages read |", *(f"weight {weight} |" for weight in WEIGHTS))
    print("| --- " * (2 + len(WEIGHTS)) + "|")
    for margin in MARGINS:
        print(f"| {margin} | {fmean(passages[margin]):.1f} |", *(f"{fmean(f1[margin, w]):.1f} |" for w in WEIGHTS))


if __name__ == "__main__":
    main()
