"""From the coordinates of an Open-RMF building's levels to metres in one frame."""

from functools import cached_property

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.errors import InputError
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.geometry import flattened, rotated
from palace_gym.scenario.importers.sites.rmf.graph import ends_of

_SYSTEMS = ("reference_image", "cartesian_meters", "wgs84")
_FLIP = np.array([1, -1])  # an image's y runs down


def positions_of(vertices: list[Entry]) -> Floats:
    return np.array([(vertex[0].number(), vertex[1].number()) for vertex in vertices]).reshape(-1, 2)


class Coordinates:
    def __init__(self, file: Entry, scale: float | None) -> None:
        """`scale` is in metres per pixel, and overrules the measurements."""
        self.levels = file["levels"].as_dict()
        system = file.get("coordinate_system")
        if system.value == "web_mercator":
            raise system.error("web_mercator distorts lengths. Import the building's nav graph instead.")
        self.system = system.name_in(_SYSTEMS, "coordinate system") if system.is_given else _SYSTEMS[0]
        if scale and self.system != "reference_image":
            raise InputError(f"--scale: {file.place} is in {self.system}, not in pixels. Leave it out.")
        reference = file.get("reference_level_name")
        self.reference = (
            reference.name_in(self.levels, "level") if reference.is_given else next(iter(self.levels))
        )
        self._given_scale = scale

    def in_metres(self, level: str, points: Floats) -> Floats:
        if self.system == "cartesian_meters":
            return points
        if self.system == "wgs84":
            if (np.abs(points) > [360, 90]).any():
                raise self.levels[level].error(
                    "a position is no longitude and latitude. Mend it, or the `coordinate_system`."
                )
            return flattened(points, self._origin)
        pixels = points * _FLIP
        return self.scale * (pixels if level == self.reference else self._aligned(level, pixels))

    @cached_property
    def scale(self) -> float:
        """Metres per pixel of the reference level."""
        if self._given_scale:
            return self._given_scale
        level = self.levels[self.reference]
        pixels = positions_of(level.get("vertices").as_list())
        scales = []
        for measurement in level.get("measurements").as_list():
            start, end = pixels[list(ends_of(measurement, len(pixels)))]
            if np.allclose(start, end, rtol=0):
                raise measurement.error("this measurement has no length. Draw it again.")
            scales.append(measurement[2]["distance"][1].positive() / np.linalg.norm(end - start))
        if not scales:
            raise level.error(
                "the reference level has no measurement, so its pixels have no scale. "
                "Draw one in the traffic editor, or give --scale in metres per pixel."
            )
        return float(np.mean(scales))

    @cached_property
    def _origin(self) -> Floats:
        vertices = [vertex for level in self.levels.values() for vertex in level.get("vertices").as_list()]
        return np.asarray(np.median(positions_of(vertices), axis=0))

    def _aligned(self, level: str, pixels: Floats) -> Floats:
        """A level's pixels as those of the reference level, by the fiducials that both have."""
        own = self._fiducials(level)
        reference = self._fiducials(self.reference)
        shared = [name for name in reference if name in own]
        if len(shared) < 2:
            raise self.levels[level].error(
                f"this level shares {len(shared)} fiducials with the reference level, {self.reference}, "
                "and needs two to be scaled and aligned. Add them in the traffic editor, named alike on both."
            )
        here = positions_of([own[name] for name in shared]) * _FLIP
        there = positions_of([reference[name] for name in shared]) * _FLIP
        first, second = np.triu_indices(len(shared), 1)
        # As complex numbers, the ratio of two spans holds both the stretch and the turn.
        spans_here, spans_there = ((points[second] - points[first]) @ [1, 1j] for points in (here, there))
        if min(np.abs(spans_here).min(), np.abs(spans_there).min()) < 1e-6:
            raise self.levels[level]["fiducials"].error(
                f"two fiducials share a position, here or on {self.reference}. Move or remove one."
            )
        ratios = spans_here / spans_there
        turn = float(np.angle((ratios / np.abs(ratios)).sum()))
        return np.asarray(
            rotated(pixels - here.mean(axis=0), -turn) / np.abs(ratios).mean() + there.mean(axis=0)
        )

    def _fiducials(self, level: str) -> dict[str, Entry]:
        fiducials = self.levels[level].get("fiducials").as_list()
        return {fiducial[2].text(): fiducial for fiducial in fiducials if fiducial.get(2).is_given}
