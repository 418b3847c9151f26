"""PDFs with text at chosen places, written by hand. Places are in points from the top left of a 600 by 800 page."""

import math
import re
import textwrap

from rasor._document.read import extract
from rasor._formats.file import File

_FONTS = " ".join(
    f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name}"
    " /Encoding << /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >> >>"
    for key, name in {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier"}.items()
)
_INDIRECT = re.compile("⟦([^⟦⟧]*)⟧")


def text(words, x, y, size=10, font="F", state=""):
    """`words` may also be the commands that show it."""
    shown = words if words.endswith("Tj") else "(" + words.replace("(", r"\(").replace(")", r"\)") + ") Tj"
    return f"q BT /{font} {size} Tf {state} {x} {800 - y} Td {shown} ET Q "


def lines(*texts, x=50, y=150, step=12, **style):
    return "".join(text(words, x, y + step * number, **style) for number, words in enumerate(texts) if words)


def prose(words, width=90, **place):
    return lines(*textwrap.wrap(words, width), **place)


def rows(*table, xs=(50, 200, 300, 400, 500), y=150, step=16, **style):
    """Drawn cell by cell. A cell's further lines follow a newline."""
    drawn = ""
    for row in table:
        drawn += "".join(lines(*cell.split("\n"), x=x, y=y, **style) for cell, x in zip(row, xs, strict=False))
        y += step + 12 * max(cell.count("\n") for cell in row)
    return drawn


def turned(page, degrees, x=250, y=560):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return f"q 1 0 0 1 {x} {y} cm {cos:f} {sin:f} {-sin:f} {cos:f} 0 0 cm 1 0 0 1 {-x} {-y} cm {page} Q "


def filled(left, top, right, bottom, colour="1 g"):
    return f"q {colour} {left} {800 - bottom} {right - left} {bottom - top} re f Q "


def rule(left, top, right, bottom):
    return f"{left} {800 - top} m {right} {800 - bottom} l S "


def box(left, top, right, bottom):
    return f"{left} {800 - bottom} {right - left} {bottom - top} re S "


def annotation(entries, x, y, width=120, height=14):
    """It stands where text with the baseline y would."""
    return f"<< /Type /Annot /Rect [{x} {797 - y} {x + width} {797 - y + height}] /F 4 {entries} >>"


def entry(name, value, x, y, **size):
    return annotation(f"/Subtype /Widget /FT /Tx /T ({name}) /V ({value})", x, y, **size)


def tick(name, is_ticked, x, y):
    state = "/Yes" if is_ticked else "/Off"
    return annotation(
        f"/Subtype /Widget /FT /Btn /T ({name}) /V {state} /AS {state} /AP << /N << /Yes 1 >> >>", x, y, 10, 11
    )


def indirect(content):
    """It may stand wherever a reference may. Equal contents are one object."""
    return f"⟦{content}⟧"


def stream(content, entries=""):
    return indirect(f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream")


def holding(files, catalog=""):
    names = ""
    for name, content in files.items():
        data = stream(content.hex() + ">", "/Filter /ASCIIHexDecode")
        names += f"({name}) {indirect(f'<< /Type /Filespec /F ({name}) /EF << /F {data} >> >>')} "
    return f"/Names << /EmbeddedFiles << /Names [{names}] >> >> {catalog}"


def drawing(content, entries="", width=600, height=800):
    return stream(
        content, f"/Subtype /Form /BBox [0 0 {width} {height}] /Resources << /Font << {_FONTS} >> >> {entries}"
    )


def appearance(words):
    """Of an annotation of the usual size."""
    return f"/AP << /N {drawing(text(words, 2, 797), width=120, height=14)} >>"


def pdf(
    *pages, annotations=(), rotate=0, lists_its_fields=True, edges="/MediaBox [0 0 600 800]", resources="", catalog=""
):
    """The annotations are on the first page."""
    marks = [f"{3 + number} 0 R" for number in range(len(annotations))]
    fields = " ".join(mark for mark, each in zip(marks, annotations, strict=True) if "/Widget" in each)
    form = f"/AcroForm << /Fields [{fields}] /DA (/F 10 Tf) >>" * bool(fields and lists_its_fields)
    kids = " ".join(f"{3 + len(marks) + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        *annotations,
    ]
    for number, page in enumerate(pages):
        objects += [
            f"<< /Type /Page /Parent 2 0 R {edges} /Rotate {rotate} /Contents {len(objects) + 2} 0 R"
            f" /Annots [{' '.join(marks) * (number == 0)}] /Resources << /Font << {_FONTS} >> {resources} >> >>",
            f"<< /Length {len(page)} >>\nstream\n{page}\nendstream",
        ]

    def reference(match):
        if match[1] not in objects:
            objects.append(match[1])
        return f"{objects.index(match[1]) + 1} 0 R"

    for number in range(len(objects)):
        while "⟦" in objects[number]:
            objects[number] = _INDIRECT.sub(reference, objects[number])
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {len(objects) + 1}\n{table}{trailer}".encode("cp1252")


def read(*pages, **options):
    return extract(File(pdf(*pages, **options), "a.pdf"))


def blocks(document):
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def fields(document):
    labels, values = ([text for kind, text in blocks(document) if kind == wanted] for wanted in ("label", "value"))
    return dict(zip(labels, values, strict=True))


def headings_of(document, cell):
    [block] = [block for block in document.blocks if document.text[block.start : block.end] == cell]
    return (*block.row_headings, *block.column_headings)


def page_of(document, words):
    return [page for offset, page in document._pages if offset <= document.text.index(words)][-1]
