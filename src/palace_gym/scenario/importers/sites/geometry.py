"""Plane geometry that the formats need: projections, crossings and curves."""

import numpy as np

from palace_gym.compiled import Flags, Floats

# The WGS84 ellipsoid.
_EQUATOR_RADIUS = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014
_SAMPLES_PER_SPAN = 64


def flattened(degrees: Floats, origin: Floats) -> Floats:
    """Longitudes and latitudes as metres east and north of a nearby origin."""
    latitude = np.radians(origin[1])
    squeeze = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    east_radius = _EQUATOR_RADIUS / np.sqrt(squeeze) * np.cos(latitude)
    north_radius = _EQUATOR_RADIUS * (1 - _ECCENTRICITY_SQUARED) / squeeze**1.5
    return np.asarray(np.radians((degrees - origin + 180) % 360 - 180) * [east_radius, north_radius])


def rotated(points: Floats, angle: float) -> Floats:
    """Anticlockwise about the origin."""
    return np.asarray(points @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def crossed_by(starts: Floats, ends: Floats, a: Floats, b: Floats) -> Flags:
    """Which of the segments from `starts` to `ends` meet the one from a to b, and are not parallel to it."""

    def cross(u: Floats, v: Floats) -> Floats:
        return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]

    along = ends - starts
    straddles = cross(b - a, starts - a) * cross(b - a, ends - a) <= 0
    is_straddled = cross(along, a - starts) * cross(along, b - starts) <= 0
    return np.asarray(straddles & is_straddled & (cross(along, b - a) != 0))


def nurbs_length(degree: int, knots: Floats, points: Floats, weights: Floats) -> float | None:
    """None if these make no curve."""
    from scipy.interpolate import BSpline

    count = len(points)
    if not 0 < degree < count or len(knots) != count + degree + 1:
        return None
    spans = np.unique(knots[degree : count + 1])
    if (np.diff(knots) < 0).any() or (weights <= 0).any() or len(spans) < 2:
        return None
    curve = BSpline(knots, np.column_stack([points * weights[:, None], weights]), degree)
    weighted = curve(np.linspace(spans[:-1], spans[1:], _SAMPLES_PER_SPAN, axis=1).ravel())
    with np.errstate(all="ignore"):
        length = np.linalg.norm(np.diff(weighted[:, :2] / weighted[:, 2:], axis=0), axis=1).sum()
    return float(length) if np.isfinite(length) else None
