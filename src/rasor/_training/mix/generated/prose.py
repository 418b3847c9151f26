"""Notices, agreements, letters and emails: sentences that state some facts of a topic and leave out their rivals."""

import textwrap

from rasor._training.mix.generated.draft import Draft, marked
from rasor._training.mix.generated.values import Values
from rasor._training.mix.generated.wording import Topic, topics

_FILLERS = (
    "Please read this carefully.|We are sorry for any trouble this causes.|Thank you for your patience.|"
    "Nothing else has changed.|Keep a copy for your records.|Let us know if anything is unclear."
)
_BOILERPLATE = (
    "No waiver is effective unless it is in writing.|Headings are for convenience only.|"
    "If any provision is held invalid, the remainder shall continue in force.|"
    "This document contains the whole understanding of the parties and supersedes all earlier ones."
)
_ROLES = "Landlord,Tenant|Seller,Buyer|Employer,Employee|Provider,Customer|Lender,Borrower|Discloser,Recipient"
_AGREEMENTS = dict(zip(("lease", "sale", "employment", "services", "loan", "secrecy"), _ROLES.split("|"), strict=True))
_OPENINGS = (
    'This {title} is made on {date} between {0} ("{a}") and {1} ("{b}").|'
    'This Agreement is entered into as of {date} by and between {0}, a {state} corporation (the "{a}"), '
    'and {1} (the "{b}").|'
    "{1}, referred to below as the {b}, and {0}, referred to below as the {a}, agree as follows, "
    "with effect from {date}.|"
    "Date: {date}\n{a}: {0}\n{b}: {1}"
)
_CORRESPONDENCE = {
    "sender": "Who sent this?|Who wrote the %?|Who is the sender?|Who is the % from?|sender",
    "recipient": "Who is the % addressed to?|Who is the recipient?|To whom was it sent?|Who received the %?|recipient",
    "sent": "When was the % sent?|What is the date of the %?|When was this written?",
    "subject": "What is the subject?|What is the subject of the %?|subject line",
    "sender_job": "What is the sender's job title?|What position does the writer hold?",
    "sender_company": "Which company does the sender work for?|Which organisation is the % from?",
    "sender_phone": "What is the sender's phone number?|On what number can I call the writer?",
    "sender_email": "What is the sender's email address?|From which email address was it sent?",
    "copied": "Who was copied in?|Who is in cc?|Who else got a copy?",
    "attached": "What is attached?|What was enclosed?",
}


def _facts(topic: Topic, values: Values, draft: Draft, most: int) -> list[str]:
    """Sentences for a few of the topic's facts. All of its facts can be asked about."""
    facts = list(topic.facts.values())
    draft.wordings |= {fact.key: fact.questions.split("|") for fact in facts}
    stated = values.chance.sample(facts, values.chance.randint(1, min(most, len(facts) - 2)))
    halves = [(fact, values.pick(fact.texts).split("@")) for fact in stated]
    return [
        values.fill(before) + marked(fact.key, values.make(fact.kind)) + values.fill(after)
        for fact, (before, after) in halves
    ]


def _any_topic(values: Values, leaving_out: str = "") -> Topic:
    return values.chance.choice([topic for name, topic in topics("notices").items() if name not in leaving_out.split()])


def _paragraphs(sentences: list[str], values: Values) -> list[str]:
    sentences.insert(values.chance.randint(0, len(sentences)), values.maybe(values.pick(_FILLERS), 0.5))
    text = "".join(sentence + values.pick(" | | |\n\n") for sentence in sentences if sentence).strip()
    return _wrapped(text, values)


def _wrapped(text: str, values: Values) -> list[str]:
    if values.happens(0.7):
        return [text]
    wrapper = textwrap.TextWrapper(values.chance.randint(66, 90), break_long_words=False, break_on_hyphens=False)
    return [wrapper.fill(paragraph) for paragraph in text.split("\n")]


def notice(values: Values) -> Draft:
    topic, draft = _any_topic(values), Draft(capitals=values.happens(0.03))
    draft.lines += values.sometimes([values.pick("{}\n|# {}\n|{}").format(values.pick(topic.titles))], 0.6)
    sentences, bullet = _facts(topic, values, draft, 6), values.pick("|||- |* |• ")
    draft.lines += [bullet + each.removesuffix(".") for each in sentences] if bullet else _paragraphs(sentences, values)
    return draft


def agreement(values: Values) -> Draft:
    stock, name = topics("agreements"), values.chance.choice(list(_AGREEMENTS))
    (first, second), title, draft = _AGREEMENTS[name].split(","), values.pick(stock[name].titles), Draft()
    if values.happens(0.6):
        parties = marked(first, values.company()), marked(second, values.make("{person}|{company}"))
        date, state = marked("made", values.day()), values.state()
        opening = values.pick(_OPENINGS).format(*parties, a=first, b=second, title=title, date=date, state=state)
        draft.lines += [title.upper(), "", *_wrapped(opening, values), ""]
    for role in (first, second):
        draft.wordings[role] = [f"Who is the {role.lower()}?", f"What is the name of the {role.lower()}?"]
    draft.wordings["made"] = ["When was the agreement made?", "What is the date of this contract?"]
    clauses = [*_facts(stock[name], values, draft, 5), *_facts(stock["general"], values, draft, 2)]
    clauses += values.sometimes([values.pick(_BOILERPLATE)], 0.5)
    values.chance.shuffle(clauses)
    numbering, gap = values.pick("{}. |{}. |1.{} |({}) |"), values.sometimes([""], 0.7)
    for number, clause in enumerate(clauses, 1):
        heading, _, sentence = clause.rpartition("~")
        if heading:
            heading = values.maybe(f"{heading.upper() if numbering == '{}. ' else heading}. ", 0.6)
        draft.lines += [*_wrapped(numbering.format(number) + heading + sentence, values), *gap]
    return draft


def _correspondence(values: Values, kind: str) -> tuple[Draft, str, list[str]]:
    """An empty draft, a subject, and a body."""
    draft, topic = Draft(), _any_topic(values, leaving_out="licence recipe contact")
    body = _paragraphs(_facts(topic, values, draft, 4), values)
    draft.wordings |= {key: asked.replace("%", kind).split("|") for key, asked in _CORRESPONDENCE.items()}
    draft.favoured = "sender", "recipient"
    return draft, marked("subject", values.pick(topic.titles)), body


def _signature(values: Values, name: str) -> list[str]:
    lines = [values.pick("Sincerely,|Yours faithfully,|Kind regards,|Best,|Thanks,") + values.pick("|\n"), name]
    lines += values.sometimes([marked("sender_job", values.job())], 0.5)
    return lines + values.sometimes([values.pick("Tel: |Phone |") + marked("sender_phone", values.phone())], 0.3)


def letter(values: Values) -> Draft:
    draft, subject, body = _correspondence(values, "letter")
    recipient, lines = values.person(), draft.lines
    if values.happens(0.7):
        lines += [marked("sender_company", values.company()), marked("origin", "\n".join(values.address_lines()))]
        lines += [*values.sometimes([marked("sender_email", values.email())], 0.2), ""]
    lines += values.sometimes([marked("sent", values.day()), ""], 0.85)
    if has_address := values.happens(0.7):
        lines += [marked("recipient", recipient), marked("destination", "\n".join(values.address_lines())), ""]
    lines += values.sometimes([values.pick("Our ref: |Reference: ") + marked("reference", values.code())], 0.3)
    lines += values.sometimes([values.pick("Re: |Subject: |RE: ") + subject, ""], 0.5)
    greeted = f"{values.pick('Mr|Ms.|Dr')} {recipient.split()[-1]}" if has_address else marked("recipient", recipient)
    lines += [f"Dear {greeted},", "", *body, "", *_signature(values, marked("sender", values.person()))]
    lines += values.sometimes([f"cc: {marked('copied', values.person())}"], 0.2)
    lines += values.sometimes([f"Enclosure: {marked('attached', values.pick('Price list|Signed copy|Site map'))}"], 0.2)
    draft.wordings |= {
        "origin": ["What is the sender's address?", "What is the return address?"],
        "destination": ["What is the recipient's address?", "To which address was the letter sent?"],
        "reference": ["What is the letter's reference?"],
    }
    return draft


def email(values: Values) -> Draft:
    draft, subject, body = _correspondence(values, "email")
    names = {role: values.person() for role in ("sender", "recipient", "copied")}
    form = values.pick('{} <{}>|{} <{}>|"{}" <{}>|{} ({})|{0}|{1}')

    def mailbox(role: str) -> str:
        address = f"{names[role].lower().replace(' ', values.pick('.|_|'))}@{values.make('domain_name')}"
        if form == "{1}":  # then the address is all that says who it is
            draft.wordings[role] = [*draft.wordings[role], *draft.wordings.pop(f"{role}_email", ())]
            return marked(role, address)
        return form.format(marked(role, names[role]), marked(f"{role}_email", address))

    draft.wordings["recipient_email"] = ["What is the recipient's email address?", "To which address was it sent?"]
    draft.favoured = (*draft.favoured, "sender_email", "recipient_email")
    sent = values.pick("|{weekday}, ") + marked("sent", values.day()) + values.pick("| {time}| 1#:2#:0# +0000")
    headers = [f"To: {mailbox('recipient')}", *values.sometimes([f"Cc: {mailbox('copied')}"], 0.35)]
    headers += values.sometimes([f"{values.pick('Date|Sent')}: {values.fill(sent)}"], 0.85)
    headers += values.sometimes([f"Subject: {values.pick('||Re: |Fwd: ')}{subject}"], 0.9)
    headers = values.chance.sample(headers, len(headers)) if values.happens(0.4) else headers
    headers.insert(values.chance.choice((0, 0, 1)), f"From: {mailbox('sender')}")
    headers += values.sometimes([f"Attachments: {marked('attached', values.make('{domain_word}.pdf'))}"], 0.15)
    greeting = values.sometimes([f"{values.pick('Hi|Hello|Dear')} {names['recipient'].split()[0]},", ""], 0.8)
    draft.lines += [*headers, "", *greeting, *body, "", *_signature(values, names["sender"].split()[0])]
    if values.happens(0.3):
        draft.lines.append(marked("sender_company", values.company()))
    else:
        del draft.wordings["sender_company"]  # the sender's domain may name it
    return draft
