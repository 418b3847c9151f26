"""Word and OpenDocument files from their markup, and a document's blocks in a shape that is easy to compare."""

import io
import zipfile

from rasor._document.read import extract
from rasor._formats.file import File

OFFICE = "http://schemas.openxmlformats.org"
WORD_NAMESPACES = f"""xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:m="{OFFICE}/officeDocument/2006/math"
    xmlns:r="{OFFICE}/officeDocument/2006/relationships" xmlns:mc="{OFFICE}/markup-compatibility/2006"
    xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" """


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def word_parts(body, **others):
    """Each other part is named for its kind, which is also its link's id. Digits tell two of a kind apart."""

    def links(targets):
        each = (
            f'<Relationship Id="{name}" Type="{OFFICE}/officeDocument/2006/relationships/{name.rstrip("12")}"'
            f' Target="{target}"/>'
            for name, target in targets.items()
        )
        return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(each)}</Relationships>'

    return {
        "_rels/.rels": links({"officeDocument": "word/document.xml"}),
        "word/document.xml": f"<w:document {WORD_NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": links({name: f"{name}.xml" for name in others}),
    } | {f"word/{name}.xml": f"<w:{name} {WORD_NAMESPACES}>{xml}</w:{name}>" for name, xml in others.items()}


def word(body, **others):
    return read(zipped(word_parts(body, **others)), "a.docx")


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, settings=""):
    runs = "".join(each if each.startswith("<") else run(each) for each in content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def read(content, name, **options):
    return extract(File(content.encode() if isinstance(content, str) else content, name, **options))


def blocks(document):
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def texts(document):
    return [text for _, text in blocks(document)]


def fields(document):
    found = blocks(document)
    return [(text, found[index + 1][1]) for index, (kind, text) in enumerate(found) if kind == "label"]


def headings_of(document, text):
    """The row headings and the column headings of the one cell with this text."""
    [cell] = [each for each in document.blocks if each.kind == "cell" and document.text[each.start : each.end] == text]
    return cell.row_headings, cell.column_headings
