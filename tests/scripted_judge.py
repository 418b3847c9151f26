"""A judge whose verdicts a test can foresee, so that it can test what is done with them."""

import re

from rasor._judging.judgements import Choice, Evidence, Judgement


class ScriptedJudge:
    """A sentence decides if it has the question's second word. It says no if it also has "not"."""

    def __init__(self):
        self.asked = []

    def judge(self, statements, text):
        self.asked += statements
        return [self._judgement(each.split()[1].strip("?"), text) for each in statements]

    def choose(self, question, categories, text):
        self.asked.append(question)
        each = {name: self._judgement(description or name, text) for name, description in categories.items()}
        total = sum(own.yes for own in each.values()) + 0.1
        chances = {name: own.yes / total for name, own in each.items()}
        return Choice(chances, {name: own.evidence[0] for name, own in each.items()}, 0.1 / total)

    def _judgement(self, word, text):
        parts = [(0, text.text)] if hasattr(text, "text") else [(each.start, each.text) for each in text]
        sentences = [(start + at.start(), at[0]) for start, own in parts for at in re.finditer(r"\S[^.\n]*\.?", own)]
        if not sentences:
            return Judgement()
        start, sentence = next((each for each in sentences if word.lower() in each[1].lower()), sentences[0])
        chances = (
            (0.02, 0.01) if word.lower() not in sentence.lower() else (0.06, 0.9) if " not" in sentence else (0.9, 0.06)
        )
        return Judgement((Evidence(start, start + len(sentence), *chances),), 1 - sum(chances))
