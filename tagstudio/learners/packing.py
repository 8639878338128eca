"""View one flat parameter vector as several arrays."""

import math

import numpy as np

from tagstudio.parts import Array


def unpack(flat: Array, *shapes: tuple[int, ...]) -> list[Array]:
    """Consecutive views of `flat`, one of each shape."""
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    pieces = np.split(flat, ends[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]
