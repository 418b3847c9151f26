"""The text in a picture of a page, found by RapidOCR with the models that its package holds."""

import threading
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from rasor._cores import usable_cores
from rasor._errors import require_extra
from rasor._forks import abandon, after_fork
from rasor._formats.page import Entry, Page, Rule
from rasor._text.located import boxes_of, glyphs_of, located, packed

_PIXELS = 2_800_000  # of a page; about 170 to the inch on A4
_LONGEST_SIDE, _SHORTEST_SIDE = 8000, 736  # RapidOCR enlarges a narrower picture, however long
_MODELS = {"Det": "PP-OCRv6_det_small", "Cls": "ch_ppocr_mobile_v2.0_cls_mobile", "Rec": "PP-OCRv6_rec_small"}
_LARGER = 1.25  # times the usual size; a smaller difference is noise
_USUAL_SIZE = 10.0  # points

_busy = threading.Lock()  # the engine keeps each call's settings


def require_ocr() -> None:
    require_extra("ocr", "rapidocr", "PIL")


def scale_for(width: float, height: float) -> float:
    """What brings a page to the size at which it is read."""
    return min((_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # With their paths given, RapidOCR never tries to download the models.
    paths = {f"{step}.model_path": str(files("rapidocr") / "models" / f"{name}.onnx") for step, name in _MODELS.items()}
    settings = {"Global.log_level": "critical", "Global.max_side_len": 2 * _LONGEST_SIDE}
    settings["Det.max_candidates"] = _PIXELS  # past this many patches of text, the top of the page would be dropped
    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": usable_cores(), **settings, **paths})


def _abandon_engine() -> None:
    if _engine.cache_info().currsize:
        abandon(_engine())
        _engine.cache_clear()


after_fork(_abandon_engine)


def recognise(picture: Any, number: int, shown_size: tuple[float, float]) -> Page:
    """`picture` is a Pillow image in shades of grey. It may lie on its side, upside down or askew."""
    from PIL import Image

    from rasor._formats.ocr.ink import Ink
    from rasor._formats.ocr.ticks import boxes_to_tick
    from rasor._formats.ocr.turning import upright

    paper = Image.new("L", tuple(max(side, _SHORTEST_SIDE) for side in picture.size), 255)  # type: ignore[arg-type]
    paper.paste(picture)
    scales = np.divide(shown_size, picture.size)
    with _busy:
        picture, angle = upright(paper, _engine())
        found = _engine()(picture, use_det=True, use_cls=False, use_rec=True)
    if not getattr(found, "txts", None):
        return Page(number, 1.0, [], shown_size=shown_size)

    def locate(text: str, left: float, top: float, right: float, bottom: float) -> str:
        """Its letters share a box of the upright picture evenly, and are turned back with it."""
        edges = np.linspace(left, right, len(text) + 1)
        corners = np.array([x + 1j * y for x in (edges[:-1], edges[1:]) for y in (top, bottom)])
        corners = (corners - complex(*picture.size) / 2) * np.exp(1j * np.radians(angle)) + complex(*paper.size) / 2
        points = np.stack([corners.real, corners.imag], axis=-1) * scales
        return located(text, packed(np.c_[np.full(len(text), number), points.min(axis=0), points.max(axis=0)]))

    boxes = np.c_[found.boxes.min(axis=1), found.boxes.max(axis=1)].round().clip(0).astype(int)
    lengths = [len(text) for text in found.txts]
    ink = Ink(np.asarray(picture), float(np.median(np.repeat(boxes[:, 3] - boxes[:, 1], lengths))), locate)
    runs = [run for text, box in zip(found.txts, boxes.tolist(), strict=True) for run in ink.runs(text, *box)]
    squares, runs = boxes_to_tick(ink.squares, runs)
    if not runs:
        return Page(number, 1.0, [], shown_size=shown_size)
    usual = float(np.median(np.repeat([run.size for run in runs], [len(run.text) for run in runs])))
    scale = _USUAL_SIZE / usual
    for run in runs:
        run.left, run.right, run.base = run.left * scale, run.right * scale, run.base * scale
        run.size = run.size * scale if run.size > _LARGER * usual else _USUAL_SIZE
    levels, uprights = (
        [Rule(*(each * scale for each in rule)) for rule in rules] for rules in (ink.level_rules, ink.upright_rules)
    )
    ticks = []
    for square in squares:
        left, top, right, bottom = (side * scale for side in square[:4])
        [place] = boxes_of(glyphs_of(locate("☐", *square[:4])))
        ticks.append(Entry(left, top, right, bottom, place, "", is_ticked=square.is_ticked))
    return Page(number, picture.height * scale, runs, levels, uprights, entries=ticks, shown_size=shown_size)
