import io
import zipfile
from email.message import EmailMessage

import pytest
from compressed_rtf import compress
from ole_files import ole_file, properties

from rasor import RasorError, RasorWarning
from rasor._document.read import extract
from rasor._formats.file import File

PRICES = "Item,Price\nBolt,€3\n"


def mail(body="The ferry leaves at nine.", **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë Berg <zoe@example.org>", "Færge til Ålborg, " * 5 + "i dag"
    message.set_content(body, **options)
    return message


def read(message, name="a.eml", **options):
    return extract(File(bytes(message), name, **options))


def fields(document):
    texts = [document.text[block.start : block.end] for block in document.blocks if block.kind in ("label", "value")]
    return dict(zip(texts[::2], texts[1::2], strict=True))


@pytest.mark.parametrize(
    ("body", "charset", "packing"), [("€5 à Oslo", "cp1252", "quoted-printable"), ("Осло", "koi8-r", "base64")]
)
def test_headers_are_fields_and_the_body_is_decoded(body, charset, packing):
    message = mail(body, charset=charset, cte=packing)
    document = read(bytes(message).replace(b"cp1252", b"iso-8859-1").replace(b"\n", b"\r\n"))
    assert fields(document) == {"From": message["From"], "Subject": message["Subject"]}
    assert document.text.endswith(f"\n\n{body}")


def test_the_html_form_is_read_once_and_its_logo_is_passed_over(recwarn):
    message = mail("Bolt 3")
    message.add_alternative("<meta charset=koi8-r><table><tr><th>Item<th>Price<tr><td>Bolt<td>€3", subtype="html")
    message.get_payload()[1].add_related(b"\x89PNG\0", "image", "png", cid="<logo>")
    document = read(message)
    assert document.text.count("Bolt") == 1
    assert (document.text[-2:], document.blocks[-1].column_headings) == ("€3", ("Price",))
    assert not recwarn


def test_the_plain_form_stands_in_for_html_without_text():
    message = mail()
    message.add_alternative("<img src=a.png>", subtype="html")
    assert read(message).text.endswith("at nine.")


def test_attachments_are_sections_and_a_bad_one_is_a_warning():
    inner, outer = mail("See the list."), mail()
    wide = PRICES.encode("utf-16-be")
    inner.add_attachment(wide, "text", "csv", filename="prisliste på lager.csv", params={"charset": "utf-16be"})
    outer.add_attachment(b"%PDF-1.4 cut", "application", "pdf", filename="lease.pdf")
    outer.add_attachment(inner)
    with pytest.warns(RasorWarning, match="a.eml/lease.pdf is damaged"):
        document = read(outer)
    last = document.blocks[-1]
    assert (document.text[last.start : last.end], last.cell, last.column_headings) == ("€3", "B2", ("Price",))
    assert last.section == ("Attachment: message.eml", "Attachment: prisliste på lager.csv")


def test_nesting_is_bounded():
    content = b"Subject: deepest\n\nThe end."
    with pytest.warns(RasorWarning, match="more than 10 attachments deep"):
        assert "The end" not in read(b"Subject: a\nContent-Type: message/rfc822\n\n" * 11 + content).text
    assert "The end" in read(b"Subject: a\nContent-Type: message/rfc822\n\n" * 10 + content).text
    with pytest.raises(RasorError, match="nested too deeply"):
        read(b"Content-Type: message/rfc822\n\n" * 5000 + content)


def test_attachments_share_one_limit():
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("filling", bytes(2**20))
    message, warnings = mail(), []
    for number in range(4):
        message.add_attachment(stream.getvalue(), "application", "zip", filename=f"{number}.xlsx")
    read(message, limit=2**21, warn=warnings.append)
    assert ["unpacks to more than" in warning for warning in warnings] == [True] * 4


@pytest.mark.parametrize("was_received", [False, True])
def test_an_outlook_message_with_a_file_and_a_message_attached(was_received):
    inner = properties({0x0037: "Fares", 0x1009: compress(rb"{\rtf1\ansi It costs \'805.}")}, header=24)
    sent = {0x0037: "Færge", 0x0C1A: "Zoë", 0x0C1F: "/O=PORT/CN=ZOE", 0x5D01: "zoe@example.org"}
    sent |= {0x007D: "Received: by port\r\nDate: Thu, 07 Mar 2030 16:00:00 -0800\r\n"} if was_received else {}
    tree = properties({**sent, 0x0039: 135_436_320_000_000_000, 0x1013: "<p>Осло".encode("cp1251"), 0x3FDE: 1251}, 32)
    tree["__recip_version1.0_#00000000"] = properties({0x3001: "Ada", 0x3003: "ada@example.org", 0x0C15: 2})
    tree["__attach_version1.0_#00000000"] = properties({0x3707: "prices.csv", 0x3701: PRICES.encode()})
    tree["__attach_version1.0_#00000001"] = properties({0x3001: "Fares", 0x3701: inner})
    assert read(ole_file(tree), "a.msg").text.split("\n\n") == [
        "From: Zoë <zoe@example.org>",
        "Cc: Ada <ada@example.org>",
        "Date: Thu, 07 Mar 2030 16:00:00 -0800" if was_received else "Date: Fri, 08 Mar 2030 00:00:00 +0000",
        "Subject: Færge",
        "Attachments: prices.csv, Fares",
        "Осло",
        "Attachment: prices.csv",
        PRICES.rstrip(),
        "\nAttachment: Fares",
        "Subject: Fares",
        "It costs €5.",
    ]


@pytest.mark.parametrize("content", [b"\xd0\xcf\x11\xe0 cut", ole_file({"Workbook": b"x"})], ids=["cut", "other"])
def test_what_is_no_outlook_message_says_so(content):
    with pytest.raises(RasorError, match="no Outlook message"):
        read(content, "a.msg")


@pytest.mark.parametrize(
    ("label", "content", "expected"),
    [
        ("ISO_8859-1:1987", "“€5”".encode("cp1252"), "“€5”"),
        ("latin1", "Zoë".encode(), "Zoë"),
        ("gb2312", "朱镕基 €".encode("gb18030"), "朱镕基 €"),
        ("euc-kr", "뷁".encode("cp949"), "뷁"),
        ("x-sjis", "①髙".encode("cp932"), "①髙"),
        ("windows-874", "ไทย".encode("cp874"), "ไทย"),
        ("iso-8859-8-i", "שלום".encode("iso8859-8"), "שלום"),
        ("utf-7", "Zoë".encode("utf-7"), "Zoë"),
        ("no-such", "Zoë".encode(), "Zoë"),
        ("utf-8", "Åse Bjørk ".encode() + b"\xff", "Åse Bjørk \ufffd"),
    ],
)
def test_charset_labels_mean_what_mail_programs_take_them_for(label, content, expected):
    assert read(f'Content-Type: text/plain; charset="{label}"\n\n'.encode() + content).text == expected


def test_a_stray_zero_byte_and_old_line_ends():
    assert read(b"Content-Type: text/plain\r\rPay\0 5\rnow").text == "Pay 5\nnow"


def test_flowed_lines_are_joined():
    assert read(b"Content-Type: text/plain; format=flowed; delsp=yes\n\nPay 1,2 \n50  \nnow").text == "Pay 1,250 now"


def test_a_saved_page_follows_its_style_sheet_and_does_not_read_it():
    parts = [
        ("text/html", "index", "<link rel=stylesheet href=css/a.css><p>Oslo<p class=old>Bergen"),
        ("text/css", "css/a.css", ".old { display: none; height: 20px }"),
        ("application/javascript", "a.js", "let fare = 5"),
    ]
    page = "From: <Saved by Blink>\nDate: Fri, 3 May 2030\nContent-Type: multipart/related; boundary=x\n\n"
    page += "".join(f"--x\nContent-Type: {a}\nContent-Location: https://example.org/{b}\n\n{c}\n" for a, b, c in parts)
    assert read(f"{page}--x--".encode(), "a.mhtml").text == "Oslo"
