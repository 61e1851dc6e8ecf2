"""Drawings as PNG and GIF."""

from __future__ import annotations

import io
from collections.abc import Iterable
from itertools import product

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from lifecircuit.present import palette, rules
from lifecircuit.present.contours import signed_area
from lifecircuit.present.drawing import Drawing, Layer, font

_FRAME_MS = 50
_SMOOTHED_PIXELS = 8_000_000  # larger pictures are not drawn at double size and shrunk
_RAMP_STEPS = 22


def encode_png(drawing: Drawing) -> bytes:
    buffer = io.BytesIO()
    _paint(drawing).save(buffer, "PNG")
    return buffer.getvalue()


def encode_gif(drawings: Iterable[Drawing]) -> bytes:
    colours = _gif_palette()
    first, *others = (
        _paint(drawing).quantize(palette=colours, dither=Image.Dither.NONE) for drawing in drawings
    )
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=others, duration=_FRAME_MS, loop=0)
    return buffer.getvalue()


def _paint(drawing: Drawing) -> Image.Image:
    size = drawing.viewport.size
    image = Image.new("RGB", size, palette.BACKGROUND)
    for layer in drawing.layers:
        image.paste(layer.colour, mask=_mask(layer, size))
    cells = _cell_mask(drawing).point(lambda shade: round(shade * drawing.opacity))
    image.paste(palette.CELL, mask=cells)
    pen = ImageDraw.Draw(image, "RGBA")
    plate_ink = round(255 * rules.PLATE["opacity"])
    for text in drawing.texts:
        if text.plated:
            pen.rounded_rectangle(text.plate, 5, f"{palette.BACKGROUND}{plate_ink:02x}")
        pen.text(text.centre, text.text, text.colour, font(text.size), anchor="mm")
    return image


def _mask(layer: Layer, size: tuple[int, int]) -> Image.Image:
    zoom = 2 if size[0] * size[1] <= _SMOOTHED_PIXELS else 1
    mask = Image.new("L", (size[0] * zoom, size[1] * zoom))
    pen = ImageDraw.Draw(mask)
    ink, width = round(255 * layer.opacity), max(round(layer.width * zoom), 1)
    for shape in layer.shapes:
        points = [(x * zoom - 0.5, y * zoom - 0.5) for x, y in shape]
        if len(points) == 1:
            (x, y), reach = points[0], (layer.radius + layer.width / 2) * zoom
            box = (x - reach, y - reach, x + reach, y + reach)
            pen.ellipse(box, None if layer.width else ink, ink, width)
        elif layer.holed:
            pen.polygon(points, ink if signed_area(np.array(points)) > 0 else 0)
        elif not layer.width:
            pen.polygon(points, ink)
        else:
            pen.line(points + points[:2] * (len(points) > 2), ink, width, joint="curve")
    mask = mask.reduce(zoom)
    return mask.filter(ImageFilter.GaussianBlur(layer.blur)) if layer.blur else mask


def _cell_mask(drawing: Drawing) -> Image.Image:
    viewport = drawing.viewport
    box, scale, (width, height) = viewport.box, viewport.scale, viewport.size
    x, y = (drawing.cells - (box.left, box.top)).T
    if scale < 1:
        opacity = 255 * rules.at(rules.CELL_SHARE, scale)
        shade = np.zeros((height, width), np.float32)
        for (row, down), (column, across) in product(
            _straddled(y, scale, height), _straddled(x, scale, width)
        ):
            np.add.at(shade, (row, column), opacity * down * across)
        return Image.fromarray(shade.clip(max=255).astype(np.uint8))
    live = np.zeros((box.height, box.width), np.uint8)
    live[y, x] = 255
    side = int(scale)
    square = np.ones((side, side), np.uint8)
    if side >= rules.GRID_ZOOM:
        square[-1] = square[:, -1] = 0
    return Image.fromarray(np.kron(live, square)).resize(viewport.size, Image.Resampling.BILINEAR)


def _straddled(lines: np.ndarray, scale: float, pixels: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The two pixels that each cell may cover along one axis, with its share in each."""
    first = np.minimum(lines * scale, pixels - 1).astype(np.int64)
    share = np.clip((first + 1) / scale - lines, 0, 1)
    return [(first, share), (np.minimum(first + 1, pixels - 1), 1 - share)]


def _gif_palette() -> Image.Image:
    """The blends that drawings use. One palette for all frames stops still areas flickering."""
    inks = (palette.LANE_ON, palette.INPUT, palette.OUTPUT)
    blends = [(palette.BACKGROUND, ink) for ink in (*inks, palette.CELL, palette.OUTLINE)]
    blends += [(ink, palette.CELL) for ink in inks] + [(palette.LANE_OFF, palette.LANE_ON)]
    ramps = [np.linspace(*map(ImageColor.getrgb, pair), _RAMP_STEPS) for pair in blends]  # type: ignore[call-overload]
    tints = [(palette.BACKGROUND, tint) for tint in palette.TINTS]
    ramps += [np.linspace(*map(ImageColor.getrgb, pair), 6)[1:] for pair in tints]  # type: ignore[call-overload]
    holder = Image.new("P", (1, 1))
    holder.putpalette(np.concatenate(ramps).round().astype(np.uint8).tobytes())
    return holder
