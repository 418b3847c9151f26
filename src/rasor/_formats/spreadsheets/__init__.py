"""XLSX, XLS and ODS workbooks, with their cells as the user sees them."""

from collections.abc import Iterable
from pathlib import Path

from rasor._errors import RasorError
from rasor._formats import ole
from rasor._formats.archives import Archive
from rasor._formats.file import File
from rasor._formats.formats import read_as
from rasor._formats.parts import Content, Verbatim
from rasor._formats.spreadsheets import ods, xls, xlsx
from rasor._formats.spreadsheets.sheet import Allowance, Sheet
from rasor._formats.spreadsheets.workbook import workbook_content
from rasor._text.files import format_suffix


def read(file: File) -> Content | Verbatim:
    """By its content, since programs export all kinds of tables under the name .xls."""
    ending = format_suffix(Path(file.name))
    if xls.holds_workbook(file.content) or ending != ".xls" or file.content.startswith((b"PK", ole.SIGNATURE)):
        return workbook_content(sheets(file), file)
    text = file.text()
    if "urn:schemas-microsoft-com:office:spreadsheet" in text[:2000] and "<Workbook" in text[:2000]:
        raise RasorError(f"{file.name} is an Excel 2003 XML file; save a copy as .xlsx")
    return read_as(".html" if text.lstrip().startswith("<") else ".csv", file)


def sheets(file: File) -> Iterable[Sheet]:
    if xls.holds_workbook(file.content):
        return xls.sheets(file, Allowance(file))
    archive = Archive(file, "ODS" if format_suffix(Path(file.name)) in (".ods", ".ots") else "XLSX")
    return (ods if "content.xml" in archive else xlsx).sheets(archive, Allowance(file))
