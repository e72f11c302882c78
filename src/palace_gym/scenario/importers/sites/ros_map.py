"""Occupancy maps of ROS: a YAML file and its image."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from palace_gym.compiled import Flags, Floats, Ints
from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_GRID_SIDE, MAX_NODES
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.site import Grid, Site

_MODES = ("trinary", "scale", "raw")
_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")  # Pillow's PPM includes PGM
_DEFAULT_CELL = 0.5


def read_ros_map(file: Entry, folder: Path, cell: float | None) -> Site:
    """A cell of the grid is free if every pixel that it touches is."""
    site = Site("ROS map")
    resolution = file["resolution"].positive()
    if cell is None:
        cell = max(_DEFAULT_CELL, resolution)
        site.assumed.append(f"A robot fills a cell of {cell:g} m. Give its width, with a margin, as --cell.")
    is_free = _free_pixels(file, folder)
    height, width = is_free.shape
    side = cell / resolution
    if max(height, width) / side > MAX_GRID_SIDE:
        raise InputError(
            f"--cell {cell:g}: the map would be over {MAX_GRID_SIDE:,} cells a side. Use larger ones."
        )
    # The origin is the lower left corner, so cells are counted from the last row.
    cells = _coarsened(_coarsened(is_free[::-1], side).T, side).T[::-1]
    if cells.sum() > MAX_NODES:
        raise InputError(
            f"--cell {cell:g}: the map would have over {MAX_NODES:,} free cells. Use larger ones."
        )
    if not (cells[1:] & cells[:-1]).any() and not (cells[:, 1:] & cells[:, :-1]).any():
        raise file.error(
            f"no two neighbouring cells of {cell:g} m are free, and {is_free.mean():.0%} of the pixels are. "
            "Give a smaller --cell, or check `resolution`, `negate` and `free_thresh`."
        )
    site.grid = Grid(["".join(row) for row in np.where(cells, ".", "@").tolist()], cell)
    x, y, yaw = (file.get("origin").get(index).number(0) for index in range(3))
    turned = f", turned by {yaw:g} rad" if yaw else ""
    site.assumed.append(
        "Robots drive only where the map is known to be free. Places are named column,row from the top left. "
        f"The lower left corner of cell 0,{len(cells) - 1} is at x = {x:g} m, y = {y:g} m{turned}."
    )
    return site


def _free_pixels(file: Entry, folder: Path) -> Flags:
    mode = file["mode"].name_in(_MODES, "mode") if file.get("mode").is_given else "trinary"
    shade, is_opaque = _read_image(file["image"], folder)
    if mode == "raw":
        return np.asarray(is_opaque & (shade == 0))
    threshold = file["free_thresh"].number(least=0)
    if threshold >= min(1, file.get("occupied_thresh").number(1)):
        raise file["free_thresh"].error(
            "it must be under `occupied_thresh` and under 1. Write one such as 0.25."
        )
    occupancy = shade if file.get("negate").flag() else 1 - shade
    return is_opaque & (occupancy <= threshold + 1e-6)  # shades have single precision


def _read_image(name: Entry, folder: Path) -> tuple[Floats, Flags]:
    """Each pixel's shade, from 0 for black to 1 for white, and whether it is opaque."""
    path = folder / name.text().replace("\\", "/")
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(path, formats=_IMAGE_FORMATS)
        with image:
            if image.mode.startswith("I"):  # 16 bits of grey
                shade = np.asarray(image, np.float32) / 65_535
                return shade, np.ones(shade.shape, np.bool_)
            pixels = np.asarray(image.convert("RGBA"))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise name.error(
            f"{path} has too many pixels: the limit is {Image.MAX_IMAGE_PIXELS:,}. "
            "Crop it, or lower its resolution."
        ) from None
    except (OSError, ValueError, SyntaxError) as error:
        reason = getattr(error, "strerror", None) or error
        raise name.error(f"cannot read {path} ({reason}). Check the path, or save the map again.") from None
    return pixels[..., :3].mean(axis=2, dtype=np.float32) / 255, pixels[..., 3] == 255


def _coarsened(is_free: Flags, side: float) -> Flags:
    """With a row for each `side` rows. What is left over at the end is dropped."""
    borders = np.round(np.arange(int(len(is_free) / side + 1e-6) + 1) * side, 6)
    firsts: Ints = np.floor(borders[:-1]).astype(np.int32)
    ends: Ints = np.ceil(borders[1:]).astype(np.int32)
    rows = [is_free[first:end].all(axis=0) for first, end in zip(firsts, ends, strict=True)]
    return np.array(rows, np.bool_).reshape(len(rows), is_free.shape[1])
