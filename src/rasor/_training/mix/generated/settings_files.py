"""Settings files, in which the same key stands under several sections."""

from rasor._training.mix.generated.draft import Draft, marked
from rasor._training.mix.generated.values import Values
from rasor._training.mix.generated.wording import topics

# How a section opens, how a setting is written, and how the section closes.
_SYNTAXES = (
    ("[{section}]", "{key} = {value}", ""),
    ("[{section}]", '{key} = "{value}"', ""),
    ("{section}:", "  {key}: {value}", None),
    ('"{section}": {{', '  "{key}": "{value}",', "}},"),
    ("# {section}", "{SECTION}_{KEY}={value}", ""),
    (None, "{section}.{key}={value}", None),
    ("{section} {{", "    {key} {value};", "}}"),
)


def settings_file(values: Values) -> Draft:
    topic, chance, draft = topics("fields")["settings"], values.chance, Draft()
    opening, setting, closing = chance.choice(_SYNTAXES)
    *sections, absent = chance.sample(topic.titles.split("|"), chance.randint(2, 4))
    facts = chance.sample(list(topic.facts.values()), 5)
    for section in sections:
        draft.lines += [opening.format(section=section)] if opening else []
        for fact in chance.sample(facts, chance.randint(2, 4)):
            key = values.pick(fact.texts).replace(" ", "_")
            value = marked(f"{section} {fact.key}", values.make(fact.kind))
            line = setting.format(section=section, SECTION=section.upper(), key=key, KEY=key.upper(), value=value)
            draft.lines.append(line)
        draft.lines += [] if closing is None else [closing.format()]
    for section in (*sections, absent):
        for fact in facts:
            label = values.pick(fact.texts)
            asked = [*fact.questions.replace("%", f"the {section}").split("|"), f"What is the {section} {label}?"]
            draft.wordings[f"{section} {fact.key}"] = [*asked, f"{section} {label}"]
    return draft
