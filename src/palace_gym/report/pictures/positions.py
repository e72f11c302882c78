"""Places for nodes that have none, so that distance on the page follows distance on the floor."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from palace_gym.compiled import Flags, Floats, Ints

_PAIRS = 400_000  # compared in one round; a large floor compares each node with a few landmarks only
_WORK = 30_000_000  # in all rounds
_TINY = 1e-9
_PAGE = 1.4  # its width over its height
_BETWEEN_LEVELS = 0.15  # of a level's size


def lay_out(given: Floats, tail: Ints, head: Ints, length: Floats) -> Floats:
    """`given` is [node, x and y], with NaN where a node has no place. The others stay where they are."""
    is_placed = ~np.isnan(given[:, 0] + given[:, 1])
    if is_placed.all():
        return given.copy()
    if not len(tail):
        across = int(np.ceil(np.sqrt(len(given))))
        return np.stack(np.divmod(np.arange(len(given)), across)[::-1], axis=1).astype(float)
    landmarks, distances = _landmarks(csr_array((length, (tail, head)), shape=(len(given),) * 2))
    edges = (np.concatenate([tail, head]), np.concatenate([head, tail]), np.tile(length, 2))
    places = _relax(
        _first_guess(distances, landmarks), np.zeros_like(is_placed), landmarks, distances, *edges
    )
    if is_placed.sum() < 2 or not np.ptp(given[is_placed], axis=0).any():
        places = _spread(_squared_up(places, tail, head), np.zeros_like(is_placed), float(length.min()))
        return places + (given[is_placed][0] - places[is_placed][0] if is_placed.any() else 0)
    ours, theirs = (points[is_placed] - points[is_placed].mean(axis=0) for points in (places, given))
    scale = float(np.linalg.norm(theirs) / (np.linalg.norm(ours) + _TINY))
    places = (places - places[is_placed].mean(axis=0)) @ orthogonal_procrustes(ours, theirs)[0]
    places += given[is_placed].mean(axis=0) / scale
    places[is_placed] = given[is_placed] / scale
    places = _spread(_relax(places, is_placed, landmarks, distances, *edges), is_placed, float(length.min()))
    return np.where(is_placed[:, None], given, places * scale)


def side_by_side(places: Floats, levels: Ints) -> Floats:
    """Levels that lie over each other are moved apart, in rows, and each keeps its own shape."""
    count = int(levels.max()) + 1
    low = np.array([places[levels == level].min(axis=0) for level in range(count)])
    high = np.array([places[levels == level].max(axis=0) for level in range(count)])
    overlaps = ((low[:, None] <= high) & (low <= high[:, None])).all(axis=2)
    if overlaps.sum() == count:
        return places
    size = (high - low).max(axis=0)
    pitch = size + (_BETWEEN_LEVELS * size.max() or 1)
    across = min(range(1, count + 1), key=lambda n: max(n * pitch[0] / _PAGE, -(-count // n) * pitch[1]))
    rows, columns = np.divmod(np.arange(count), across)
    return np.asarray(places + (np.stack([columns, rows], axis=1) * pitch - low)[levels])


def _landmarks(graph: csr_array) -> tuple[Ints, Floats]:
    """Nodes far from each other, and every node's distance from each: [node, landmark]."""
    size = graph.shape[0]
    landmarks = []
    columns = []
    nearest = np.full(size, np.inf)
    for _ in range(min(size, max(8, _PAIRS // size))):
        landmarks.append(int(nearest.argmax()))
        columns.append(dijkstra(graph, directed=False, indices=landmarks[-1]))
        nearest = np.minimum(nearest, columns[-1])
    distances = np.stack(columns, axis=1)
    is_joined = np.isfinite(distances)
    return np.array(landmarks), np.where(is_joined, distances, distances[is_joined].max() + graph.data.min())


def _first_guess(distances: Floats, landmarks: Ints) -> Floats:
    """Classical scaling, with a little noise to part nodes that the landmarks cannot tell apart."""
    squares = distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    vectors, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    places = vectors[:, :2] * np.sqrt(strengths[:2])
    places *= distances.mean() / (np.linalg.norm(places[:, None] - places[landmarks], axis=2).mean() + _TINY)
    return np.asarray(places + np.random.default_rng(0).normal(0, 0.1, places.shape))


def _relax(
    places: Floats,
    is_fixed: Flags,
    landmarks: Ints,
    distances: Floats,
    tail: Ints,
    head: Ints,
    length: Floats,
) -> Floats:
    """Stress majorisation: a node moves to the weighted mean of where each partner would have it."""
    points = places @ np.array([1, 1j])
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    weights *= np.sqrt(len(places) / len(landmarks))  # a landmark stands for its surroundings
    pulls = csr_array((length**-2.0, (tail, np.arange(len(tail)))), shape=(len(places), len(tail)))
    total = weights.sum(axis=1) + pulls.sum(axis=1)
    for _ in range(min(400, max(15, _WORK // distances.size))):
        far = points[:, None] - points[landmarks]
        near = points[tail] - points[head]
        wished = (weights * (points[landmarks] + distances * far / (abs(far) + _TINY))).sum(axis=1)
        wished += pulls @ (points[head] + length * near / (abs(near) + _TINY))
        points = np.where(is_fixed, points, 0.2 * points + 0.8 * wished / total)
    return np.stack([points.real, points.imag], axis=1)


def _squared_up(places: Floats, tail: Ints, head: Ints) -> Floats:
    """Turned so that corridors run along the page's edges, unless another way fits a wide page better."""
    points = places @ np.array([1, 1j])
    along = points[head] - points[tail]
    points = points * np.exp(-0.25j * np.angle(((along / (abs(along) + _TINY)) ** 4).sum()))
    turns = [points * np.exp(1j * np.pi * twelfth / 12) for twelfth in range(12)]
    sizes = [max(np.ptp(turn.real) / _PAGE, np.ptp(turn.imag)) for turn in turns]
    points = turns[int(np.argmin([size * (1.2 if n % 6 else 1) for n, size in enumerate(sizes)]))]
    return np.stack([points.real, points.imag], axis=1)


def _spread(places: Floats, is_fixed: Flags, gap: float) -> Floats:
    """Push apart nodes that are nearer than the shortest edge."""
    for _ in range(40 if len(places) < 20_000 else 5):
        apart, nearest = KDTree(places).query(places, [2, 3] if len(places) > 2 else [2])
        overlap = np.where(is_fixed[:, None], 0, np.maximum(0, 0.9 * gap - apart))
        if overlap.max() < 0.01 * gap:
            break
        away = (places[:, None] - places[nearest]) / (apart[..., None] + _TINY)
        places = places + 0.4 * (overlap[..., None] * away).sum(axis=1)
    return places
