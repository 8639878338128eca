"""A box on the picture, seen in several ways. Each view is compared by its distance."""

import numpy as np

from tagstudio.parts import Array
from tagstudio.search.arrays import blur, local_max, means, running_sum, smooth, unit
from tagstudio.search.picture import BANDS, BandImage

CONTEXT_FRAMES = 400
Views = dict[str, Array]
"""float32 (boxes, values) by the view's name"""

_GROUPS = 12
_GROUPING = blur(BANDS, 1.2) @ np.eye(_GROUPS, dtype=np.float32).repeat(BANDS // _GROUPS, axis=0)
_HALVING = np.eye(BANDS // 2, dtype=np.float32).repeat(2, axis=0) / 2
_SLOPE = np.gradient(np.eye(BANDS, dtype=np.float32), axis=1)
_USUAL_EDGES = np.array([1, 1, 0.7, 0.7, 0.8, 0.6, 0.6, 1.2, 1], np.float32)[:, None]


def _edges(levels: Array) -> Array:
    """(frames, 9 * groups): edges in four directions at two scales, and flutter."""
    kinds, fine = [], smooth(levels, 1)
    for steady, gain in (fine, 0.5), (smooth(levels, 3), 1.5):
        in_time, in_pitch = np.zeros_like(steady), steady @ _SLOPE
        in_time[1:-1] = (steady[2:] - steady[:-2]) * gain
        is_falling = in_time * in_pitch > 0
        slanted = np.minimum(np.abs(in_time, out=in_time), np.abs(in_pitch, out=in_pitch))
        falling = (slanted * is_falling) @ _GROUPING
        rising = slanted @ _GROUPING - falling
        kinds += [in_time @ _GROUPING, in_pitch @ _GROUPING, 2 * falling, 2 * rising]
    return np.hstack([*kinds, np.abs(levels - fine) @ _GROUPING])


def _texture(edges: Array, common: float) -> tuple[Array, Array]:
    """Which edges lie in which bands, less some of what all share; and the mixture of kinds."""
    edges = np.maximum(edges, 0).reshape(len(edges), len(_USUAL_EDGES), _GROUPS)
    texture = np.sqrt(edges) / _USUAL_EDGES
    texture -= common * texture.mean(axis=1, keepdims=True)
    texture -= common * texture.mean(axis=2, keepdims=True)
    totals = edges.sum(axis=2) + 1e-4
    grain = np.log(totals / totals.sum(axis=1, keepdims=True) + 0.003)
    return unit(texture.reshape(len(edges), len(_USUAL_EDGES) * _GROUPS)), grain


def _place(values: Array, first: float, last: float, step: float) -> Array:
    """Numbers as unit vectors, whose distance grows with their difference up to a limit."""
    marks = np.arange(first - step, last + 1.5 * step, step)
    return unit(np.exp(-0.5 * ((values.clip(first, last)[:, None] - marks) / step) ** 2))


def _prominence(picture: BandImage, starts: Array, ends: Array, profile: Array) -> Array:
    """(boxes, 2): how far each stands out of its flanks, and lies under what came before it."""
    envelope, length = picture.levels @ profile, picture.length
    flanks = np.maximum(0.3 * (ends - starts), 1.5)
    edges = np.column_stack([starts - flanks, starts, ends, ends + flanks])
    before, inside, after = means(running_sum(envelope[:, None].astype(float)), edges)[..., 0].T
    around = (before + after) / 2
    contrast = (inside - around / 2 - np.maximum(before, after) / 2) / (inside + around + 0.1)
    loudness, reach = smooth(envelope, int(length / 6)), int(2 * length)
    loudest = local_max(np.pad(loudness, (2 * reach + 1, 0)), reach)
    earlier = loudest[(starts - length / 6).astype(int).clip(0, len(envelope)) + reach]
    places = np.linspace(starts, ends, 9).astype(int).clip(0, len(envelope) - 1)
    shadow = np.log((loudness[places].max(axis=0) + 0.2) / (earlier + 0.2))
    return np.column_stack([contrast, np.minimum(shadow, 0)])


def describe(picture: BandImage, starts: Array, ends: Array, profile: Array) -> Views:
    """The boxes are in the picture's frames. `profile` is the examples' share in each band."""
    spans, count = np.column_stack([starts, ends]), len(starts)
    sixths = starts[:, None] + (ends - starts)[:, None] * np.arange(-1, 8) / 6
    shape = means(running_sum(picture.levels @ _HALVING), sixths)
    level = np.log(np.maximum(shape[:, 1:-1].mean(axis=(1, 2)), 0) + 0.02)
    shape -= 0.6 * shape.mean(axis=1, keepdims=True)
    shape -= 0.6 * shape @ blur(BANDS // 2, 3)
    edges = running_sum(_edges(picture.levels))
    texture, grain = _texture(means(edges, spans)[:, 0], 0.55)
    wider = spans + np.array([-CONTEXT_FRAMES, CONTEXT_FRAMES])
    context, context_grain = _texture(means(edges, wider)[:, 0], 0.7)
    noise = np.log(picture.noise[spans.mean(axis=1).astype(int).clip(0, len(picture.noise) - 1)])
    power = means(running_sum((picture.power @ _HALVING).astype(float)), spans)[:, 0]
    timbre = np.log(np.maximum(power, 1e-6 * power.max(axis=1, keepdims=True) + 1e-30))
    views = {
        "shape": unit(shape.reshape(count, 8 * BANDS // 2)),
        "texture": texture,
        "grain": grain,
        "length": _place(np.log((ends - starts) / picture.length), -2, 2, 0.4),
        "level": _place(level, -4, 1.5, 0.65),
        "prominence": _prominence(picture, starts, ends, profile),
        "timbre": unit(timbre - timbre.mean(axis=1, keepdims=True)),
        "context": context,
        "context grain": context_grain,
        "background": unit(noise - noise @ blur(BANDS, 4)),
    }
    return {name: view.astype(np.float32, copy=False) for name, view in views.items()}


def stack(many: list[Views]) -> Views:
    return {name: np.concatenate([views[name] for views in many]) for name in many[0]}


def take(views: Views, rows: Array | slice) -> Views:
    return {name: view[rows] for name, view in views.items()}


def weighted(views: Views, weights: dict[str, float]) -> Array:
    """Vectors whose distance is the weighted sum of the views' distances."""
    return np.hstack([views[name] * weight**0.5 for name, weight in weights.items()])
