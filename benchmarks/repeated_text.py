"""Whether the work on a text grows faster than the text, when it is one short string over and over.

python benchmarks/repeated_text.py [--characters N]

Times each step of a question on N characters and on four times as many. The network is left out, since it reads
windows of a fixed size. Exits with 1 if a step takes more than eight times as long.
"""

import argparse
import time
import warnings
from contextlib import suppress

from rasor import Document, RasorError, Reader
from rasor._document.read import extract
from rasor._document.views import view_of
from rasor._formats.file import File
from rasor._reading.candidates import all_evidence
from rasor._search.collection import Collection
from rasor._text import words

QUESTION = "What is a fee?"
PUNCTUATION = [".", "!?", ". ", '."', ")", "'s", "。", "-", "_", "*", "#", ":", "|", "`", "[", "<", "&", "\\"]
SPACE = [" ", "\t", "\n", " \n", "\r\n", "\r", "\f", "\x00", "\u00ad", "\u200d"]
WORDS = ["a", "A.", "1", "1,", "1.", "๑", "a ", "a  ", "a: ", "a\t", "a|", "漢", "\u1100", "क्"]
MARKS = ["🇳🇴", "😀\u200d", "\u0301", "\u0301\u0323", "\ufe0f"]
LINES = ["a\n", "a.\n\n", "# a\n", "a: b\n", "a:\n", "- a\n", "1. a\n", "|a|b|\n", "a  1  2\n", "---\n", "> "]
TOO_QUICK_TO_JUDGE = 0.05  # seconds


def steps(reader):
    def windows(text):
        views = [view_of(each.passage) for each in all_evidence([Document(text)])]
        return sum(1 for _ in reader._scorer.first._jobs([(QUESTION, views)], reader._search(1, None, False)))

    return {
        "words": words.word_offsets,
        "sentences": lambda text: words.sentence_starts(text, 0, len(text)),
        "paragraphs": lambda text: words.paragraph_breaks(text, 0, len(text)),
        "Markdown": lambda text: extract(File(text.encode(), "a.md")).blocks,
        "retrieval": lambda text: Collection([extract(File(text.encode(), "a.txt"))])._evidence(QUESTION, 2),
        "windows": windows,
    }


def seconds(step, unit, characters):
    text = f"A fee.{unit * (characters // len(unit))} end"
    started = time.process_time()
    with suppress(RasorError):  # a quick refusal is as good
        step(text)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=25_000)
    size = parser.parse_args().characters
    warnings.simplefilter("ignore")
    too_steep = 0
    for name, step in steps(Reader.load(threads=1)).items():
        seconds(step, "a fee ", 4 * size)  # imports what it needs
        slowest = (0.0, "")
        for unit in PUNCTUATION + SPACE + WORDS + MARKS + LINES:
            short, long = seconds(step, unit, size), seconds(step, unit, 4 * size)
            slowest = max(slowest, (long, unit))
            if long > max(8 * short, TOO_QUICK_TO_JUDGE):
                short, long = seconds(step, unit, size), min(long, seconds(step, unit, 4 * size))
            if long > max(8 * short, TOO_QUICK_TO_JUDGE):
                too_steep += 1
                print(f"{name} of {unit!a}: {short:.2f} s, then {long:.2f} s", flush=True)
        print(f"{name}: at most {slowest[0]:.2f} s for {4 * size:,} characters, on {slowest[1]!a}", flush=True)
    raise SystemExit(bool(too_steep))


if __name__ == "__main__":
    main()
