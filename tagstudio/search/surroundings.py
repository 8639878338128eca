"""Set a search's bar, and collect what it must leave alone, from the audio around its examples.

Nobody has labelled that audio, so a sound in it counts as unwanted only if it is clearly less
like the examples than they are like each other.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagstudio.parts import Array
from tagstudio.search.boxes import best_apart, propose
from tagstudio.search.describe import Views, describe, stack, take
from tagstudio.search.likeness import Likeness, as_others
from tagstudio.search.picture import BandImage
from tagstudio.search.search import Search

_USUAL_BAR, _LOWEST_BAR = -6.0, -12.0
_MOST_BELOW_EXAMPLES = 19
_LEAST_BELOW_EXAMPLES = 1
_MOST_OTHERS = 96
_ENOUGH_EXAMPLES = 3
_VARIED_POINTS = -8, -3
_SETTING_BAR = 7
_LOW_CONTRASTS = 0.1, 0.3
_ONGOING_BAR = 5

# How many points under the weakest example an unlabelled sound must be to count as unwanted.
_GAP_IF_PASSED_OVER = 0.5
"""It lies between examples, and the person seems to have marked every match there."""
_GAP_BEYOND = 12
"""It lies before or after such examples, where the call may have changed."""
_GAP_AMONG_PICKS = 3.5
"""The person left good matches between the examples, so these are a sample of the whole."""
_GAP_UNDER_STAND_INS = 10


class Nearby(NamedTuple):
    """A block of the audio around the examples."""

    picture: BandImage
    own_s: tuple[float, float]
    """The block without its halo"""
    spans_s: Array
    """(examples, 2): NaN for those in other files"""


class _Heard(NamedTuple):
    views: Views
    sound: Array
    setting: Array
    example: Array
    """The example that each box is, or -1"""
    is_free: Array
    """It overlaps no example and no better box."""
    is_between: Array


def _hear(search: Search, nearby: Nearby) -> _Heard:
    picture, (starts, ends) = nearby.picture, nearby.picture.places(nearby.spans_s).T
    boxes = propose(picture, search.templates, search.profile)
    views = describe(picture, boxes.starts, boxes.ends, search.profile)
    shared = np.minimum(boxes.ends[:, None], ends) - np.maximum(boxes.starts[:, None], starts)
    overlaps = np.nan_to_num(
        shared / ((boxes.ends - boxes.starts)[:, None] + ends - starts - shared)
    )
    sound = search.likeness.sound(views, boxes.fits, overlaps > 0)
    middle_s = picture.seconds((boxes.starts + boxes.ends) / 2)
    is_free = np.isin(np.arange(len(sound)), best_apart(boxes.starts, boxes.ends, sound))
    is_free &= (overlaps <= 0).all(axis=1)
    is_free &= (nearby.own_s[0] <= middle_s) & (middle_s < nearby.own_s[1])
    return _Heard(
        views,
        sound,
        search.likeness.setting(views, overlaps > 0),
        np.where(overlaps.max(axis=1) > 0.3, overlaps.argmax(axis=1), -1),
        is_free,
        (boxes.starts > np.nanmin(starts)) & (boxes.ends < np.nanmax(ends)),
    )


def _of_examples(heard: _Heard, points: Array, count: int) -> Array:
    """What each example gets from the rest. If they are few, their best matches stand in."""
    own = np.array([points[heard.example == index].max(initial=-20) for index in range(count)])
    if count >= _ENOUGH_EXAMPLES:
        return own
    best = np.sort(np.append(points[heard.is_free], [_USUAL_BAR] * 4))[count - 5 :]
    return np.append(own if count > 1 else [], np.minimum(best, own.max()))


def _unwanted(heard: _Heard, points: Array, own: Array, count: int) -> Array:
    """The rows of the sounds that are most like the examples, yet clearly something else."""
    if count < _ENOUGH_EXAMPLES:
        gap = np.array(_GAP_UNDER_STAND_INS)
    elif (points[heard.is_free & heard.is_between] > np.quantile(own, 0.25)).sum() >= 2:
        gap = np.array(_GAP_AMONG_PICKS)
    else:
        gap = np.where(heard.is_between, _GAP_IF_PASSED_OVER, _GAP_BEYOND)
    rows = np.flatnonzero(heard.is_free & (points < own.min() - gap))
    return rows[np.argsort(-points[rows])[:_MOST_OTHERS]]


def calibrated(search: Search, around: Iterable[Nearby], rivals: Sequence[Views]) -> Likeness:
    views, *arrays = zip(*(_hear(search, nearby) for nearby in around), strict=True)
    heard = _Heard(stack(list(views)), *map(np.concatenate, arrays))
    count, share = len(search.example_names), 0.0
    # Any stretch of a sound that goes on, such as music, is somewhat like any other.
    contrast = np.median(search.likeness.examples["prominence"][:, 0])
    ongoing = search.likeness.is_passage or float(np.interp(contrast, _LOW_CONTRASTS, (1, 0)))
    bar = _USUAL_BAR + ongoing * _ONGOING_BAR
    if count >= _ENOUGH_EXAMPLES:
        # Where examples do not find each other by their sound, as in a varied song, setting helps.
        by_sound = np.median(_of_examples(heard, heard.sound, count))
        share = float(np.interp(by_sound, _VARIED_POINTS, (1, 0)))
    points = heard.sound + share * heard.setting
    own = _of_examples(heard, points, count)
    usual = float(np.median(own))
    if count >= _ENOUGH_EXAMPLES:
        bar = min(bar + share * _SETTING_BAR, usual - _LEAST_BELOW_EXAMPLES)
    unwanted = take(heard.views, _unwanted(heard, points, own, count))
    others = as_others(stack([unwanted, *rivals]))
    return replace(
        search.likeness,
        others=others if len(others) else None,
        ceded=search.likeness.ceded_to(rivals),
        bar=max(bar, usual - _MOST_BELOW_EXAMPLES, _LOWEST_BAR),
        setting_share=share,
    )
