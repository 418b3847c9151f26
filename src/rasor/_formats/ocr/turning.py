"""Turning a picture so that its lines of text are level and the right way up."""

from typing import Any

import numpy as np
from PIL import Image

_SAMPLES = 8  # lines that say which way up the page is
_QUICK_LOOK = 1_400_000  # pixels; a larger picture is halved
_CORRECTIONS = sorted(np.arange(-60, 61) / 10, key=abs)  # degrees
_MOST_POINTS = 40_000


def upright(picture: Image.Image, engine: Any) -> tuple[Image.Image, float]:
    """With the degrees by which it was turned, against the clock."""
    small = picture.reduce(2) if picture.width * picture.height > _QUICK_LOOK else picture
    boxes = engine(small, use_det=True, use_cls=False, use_rec=False).boxes
    if boxes is None:
        return picture, 0.0
    corners = boxes[..., 0] + 1j * boxes[..., 1]  # clockwise from the top left
    along, across = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
    if abs(across).sum() > abs(along).sum():
        along, across = across, along
    longest = np.argsort(-abs(along))
    lines = [small.crop((*box.min(axis=0), *box.max(axis=0))) for box in boxes]
    rough = round(np.median(np.angle(along[longest[: len(along) // 3 + 1]], deg=True)))
    angle = _sharpest(np.concatenate([_dark(line, box) for line, box in zip(lines, boxes, strict=True)]), rough)
    votes = 0.0
    for number in longest[:_SAMPLES]:
        [(turn, score)] = engine(
            _middle(lines[number], angle, abs(across[number])), use_det=False, use_cls=True, use_rec=False
        ).cls_res
        votes += score if turn == "180" else -score
    angle += 180 * (votes > 0)
    return picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255), angle


def _dark(line: Image.Image, box: np.ndarray) -> np.ndarray:
    pixels = np.asarray(line)
    y, x = np.nonzero(pixels < pixels.mean() - 20)
    return x + round(box[:, 0].min()) + 1j * (y + round(box[:, 1].min()))


def _sharpest(points: np.ndarray, rough: float) -> float:
    """The angle near this one at which the ink falls most clearly into rows. Short words' boxes tell it badly."""
    points = points[:: len(points) // _MOST_POINTS + 1]
    # Unless they are spread within their pixels, the points favour the rows of pixels themselves.
    points = points + np.random.default_rng(0).random((len(points), 2)) @ [1, 1j]

    def sharpness(angle: float) -> int:
        heights = (points * np.exp(-1j * np.radians(angle))).imag
        return int((np.bincount((heights - heights.min(initial=0)).astype(int)) ** 2).sum())

    best = max((rough + float(correction) for correction in _CORRECTIONS), key=sharpness)
    square = round(best / 90) * 90
    return square if sharpness(square) > 0.98 * sharpness(best) else best


def _middle(line: Image.Image, angle: float, height: float) -> Image.Image:
    """A few letters of it, levelled."""
    level = line.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    start, middle = max(level.width / 2 - 3 * height, 0), level.height / 2
    return level.crop((start, middle - height / 2, level.width - start, middle + height / 2 + 1))
