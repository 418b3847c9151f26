from email.message import EmailMessage

import pytest
from marked_up import read

HEADERS = "From: Tom <tom@example.org>\nSent: 3 May 2030 10:15\nTo: Mara\nSubject: Ferry\n\n"
WROTE = "On Fri, 3 May 2030 at 10:15, Tom <tom@example.org>\nwrote:\n"


def reasons(body, subject="Re: Ferry", subtype="plain"):
    """For each word in capitals."""
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, subtype=subtype)
    document = read(bytes(message), "a.eml")
    blocks = [(document.text[block.start : block.end], block.aside) for block in document.blocks]
    return {word: aside for text, aside in blocks for word in ("NEW", "OLD", "Tom") if word in text}


@pytest.mark.parametrize(
    "body",
    [
        f"NEW\n\n{WROTE}\n> OLD\n>> older",
        "Am 03.05.2030 schrieb Tom:\n> OLD\n\nNEW",
        f"NEW\n\n{HEADERS}OLD",
        "NEW\n-----Original Message-----\nTom\nOLD",
        "NEW\n\nVon: Tom\nGesendet: Freitag\nAn: Mara\nBetreff: Fähre\n\nOLD",
        "NEW\n\nLe 3 mai 2030 à 10:15, Tom a écrit :\n\nOLD",
    ],
)
def test_plain_history_is_set_aside(body):
    assert reasons(body) == {"NEW": "", "OLD": "quoted mail", "Tom": "quoted mail"}


@pytest.mark.parametrize(
    "body",
    [
        "NEW<div class=gmail_quote><div>On Friday, Tom wrote:<br></div><blockquote class=gmail_quote>OLD</blockquote>",
        "<blockquote type=cite><p>Tom<table><tr><td>a<td>b<tr><td>OLD<td>5</table></blockquote>NEW",
        "<p>NEW<hr><div><b>From:</b> Tom<br><b>Sent:</b> Friday<br><b>Subject:</b> Ferry</div><p>OLD",
    ],
)
def test_html_history_is_set_aside(body):
    assert reasons(body, subtype="html") == {"NEW": "", "OLD": "quoted mail", "Tom": "quoted mail"}


@pytest.mark.parametrize(
    "body",
    [
        "Prices\n> 500 units: NEW",
        "Ticket\nFrom: Oslo\nTo: NEW\nDate: 3 May",
        "As I wrote at 9:30, it is:\nNEW",
        "> NEW",
    ],
)
def test_what_only_looks_like_history(body):
    assert reasons(body) == {"NEW": ""}


@pytest.mark.parametrize(
    "body", [f"See below.\n\n{HEADERS}NEW\n\n{HEADERS}OLD", "See below.\n\n> NEW\n>\n>> OLD", f"{HEADERS}NEW\n> OLD"]
)
def test_a_forwarded_mail_counts_but_not_its_history(body):
    found = reasons(body, "Fwd: Ferry")
    assert (found["NEW"], found["OLD"]) == ("", "quoted mail")
