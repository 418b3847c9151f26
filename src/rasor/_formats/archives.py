"""Opening the formats that are a zip file of XML parts (Office, OpenDocument, EPUB) within a file's limit."""

import io
import posixpath
import re
import zipfile
import zlib
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

from rasor._errors import RasorError
from rasor._formats import ole
from rasor._formats.file import File

Element: TypeAlias = etree._Element

TRUE = ("1", "true", "on")  # as attributes say it
LARGEST_XML = 128 * 2**20  # bytes; a tree takes some ten times the room of its text

_STRICT_NAMESPACE = re.compile(rb"(xmlns[:\w]*=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_NUMBER = re.compile(r"\s*[-+]?[0-9]{1,12}")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)


class Link(NamedTuple):
    """From one part of an Office file to another."""

    id: str
    kind: str  # the last word of its type, such as "officeDocument", "styles" or "slide"
    part: str


class Archive:
    """Opening one refuses a file that is empty, locked, damaged or too large, so a library may be given it next.

    `kind` is the format's name in messages, such as "DOCX". Names of parts match in any letter case.
    """

    def __init__(self, file: File, kind: str) -> None:
        self._file, self._kind = file, kind
        self._left = file.limit  # a part that is read twice counts twice
        self._zip = self._open()
        members = self._zip.infolist()
        if sum(member.file_size for member in members) > file.limit:
            raise self._too_large(file.limit)
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise self.damaged("it is packed in an unusual way")  # zipfile unpacks the others without a bound
        self._members = {_key(member.filename): member for member in members}
        manifest = self.read("META-INF/manifest.xml") if "META-INF/manifest.xml" in self else b""
        if b":encryption-data" in manifest or any(member.flag_bits & 1 for member in members):
            raise self._locked()

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._members

    def read(self, part: str) -> bytes:
        if part not in self:
            raise self.damaged("a part of it is missing")
        member = self._members[_key(part)]
        self._left -= member.file_size
        if self._left < 0:
            raise self._too_large(self._file.limit)
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)  # read() would first unpack all of a part that lies about its size
        except _ZIP_ERRORS as error:
            raise self.damaged("a part of it cannot be unpacked") from error

    def xml(self, part: str) -> Element:
        """The part's root. Strict Open XML comes with the namespaces of the usual kind. No entity is expanded."""
        if part in self and self._members[_key(part)].file_size > LARGEST_XML:
            raise self._too_large(LARGEST_XML)
        content = _STRICT_NAMESPACE.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", self.read(part))
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        try:
            return etree.fromstring(content.lstrip(), parser)
        except etree.XMLSyntaxError as error:
            if "depth" in str(error):
                raise RasorError(f"{self._file.name} is nested too deeply; save it as text") from error
            raise self.damaged("a part of it is garbled") from error

    def links(self, part: str = "") -> list[Link]:
        """The parts that this one of an Office file points to. With no part, those that the file itself does."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = [
            Link(link.get("Id", ""), link.get("Type", "").rpartition("/")[2], beside(part, link.get("Target", "")))
            for link in (self.xml(listing) if listing in self else ())
            if link.get("TargetMode") != "External"
        ]
        return [link for link in links if link.part in self]

    def main_part(self) -> str:
        """The body of a Word file, the workbook, or the presentation."""
        for link in self.links():
            if link.kind == "officeDocument":
                return link.part
        raise self.damaged("its main part is missing")

    def damaged(self, cause: str) -> RasorError:
        return RasorError(f"{self._file.name} is damaged, or is no {self._kind} file ({cause}); get it again")

    def _open(self) -> zipfile.ZipFile:
        content, name = self._file.content, self._file.name
        if not content:
            raise RasorError(f"{name} is empty; get it again")
        if content.startswith(ole.SIGNATURE):
            if ole.LOCKED_PART in content:
                raise self._locked()
            raise RasorError(f"{name} is in an old Office format; open it, and save a copy as .{self._kind.lower()}")
        try:
            return zipfile.ZipFile(io.BytesIO(content))
        except _ZIP_ERRORS as error:
            raise self.damaged(
                "it is cut short" if content.startswith(b"PK") else "it does not begin as one"
            ) from error

    def _locked(self) -> RasorError:
        return RasorError(f"{self._file.name} is encrypted; save a copy without a password")

    def _too_large(self, limit: int) -> RasorError:
        return RasorError(f"{self._file.name} unpacks to more than {limit // 2**20} MiB; split it")


def beside(part: str, address: str) -> str:
    """The part that an address in `part` means."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), address.replace("\\", "/"))).lstrip("/")


def local_name(element: Element) -> str:
    """Its tag without the namespace. An entity has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def whole_number(text: str | None, default: int) -> int:
    """The number that an attribute begins with."""
    match = _NUMBER.match(text or "")
    return int(match[0]) if match else default


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()
