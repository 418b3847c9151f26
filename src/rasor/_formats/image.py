"""A scan or a photograph of text. Each frame of a TIFF is a page."""

import io
import warnings
from typing import Any

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.ocr import recognise, require_ocr, scale_for
from rasor._formats.parts import Content, Pages
from rasor._progress import track

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
_MOST_PIXELS = 150_000_000  # on a page; A3 at 600 to the inch has 70 million
_MOST_PAGES = 2000


def read(file: File) -> Content:
    if not file.ocr:
        raise RasorError(f"{file.name} is a picture; read its text with --ocr")
    require_ocr()
    image, count = _open(file)
    pages = []
    with image:
        for number in track(range(1, count + 1), "scanned pages", count):
            picture = _picture(image, number, file)
            pages.append(recognise(_resized(picture, image), number, picture.size))
    if not any(page.runs for page in pages):
        raise RasorError(f"{file.name} is a picture in which no text was recognised; check that it is the right file")
    return Content([Pages(pages)])


def _open(file: File) -> tuple[Any, int]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(file.content), formats=_FORMATS)
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    except Image.DecompressionBombError as error:
        raise _too_large(file) from error
    except Exception as error:  # each of Pillow's decoders has its own
        raise _damaged(file) from error
    if count > _MOST_PAGES:
        raise RasorError(f"{file.name} has more than {_MOST_PAGES:,} pages; split it")
    return image, count


def _picture(image: Any, number: int, file: File, mode: str = "L") -> Any:
    """The page on white, in shades of grey unless `mode` is another of Pillow's."""
    from PIL import Image, ImageOps

    try:
        image.seek(number - 1)
        is_too_large = image.width * image.height > _MOST_PIXELS
        page = image if is_too_large else ImageOps.exif_transpose(image)
    except Exception as error:
        raise _damaged(file) from error
    if is_too_large:
        raise _too_large(file)
    if page.mode.startswith("I"):  # 16 bits a pixel
        page = page.convert("I").point(lambda value: value / 257)
    elif page.mode == "LAB":
        page = page.getchannel("L")
    elif page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    return page.convert(mode)


def _resized(page: Any, image: Any) -> Any:
    """To the size that is read best."""
    from PIL import Image

    across, down = (float(each) or 1.0 for each in image.info.get("dpi", (1, 1)))
    height = page.height * (across / down if 1.5 < across / down < 2.5 else 1)  # a fax's pixels are not square
    scale = min(1.0, scale_for(page.width, height))
    return page.resize((max(round(page.width * scale), 1), max(round(height * scale), 1)), Image.Resampling.LANCZOS)


def _damaged(file: File) -> RasorError:
    return RasorError(f"{file.name} is damaged, or is not a {', '.join(_FORMATS[:-1])} or WebP picture; get it again")


def _too_large(file: File) -> RasorError:
    return RasorError(f"{file.name} has more than {_MOST_PIXELS:,} pixels; save a smaller copy")
