"""Beat times at a given tempo, by dynamic programming (Ellis, 2007)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.music.frames import ONSET_STEP_S
from tagstudio.parts import Array

_TIGHTNESS = 100


def track_beats(onsets: Array, tempo_bpm: float) -> Array:
    """Ascending seconds, from `Frames.onsets`. None at a tempo of zero."""
    strength = onsets.sum(axis=1)
    if not tempo_bpm or not strength.std():
        return np.zeros(0)
    period = 60 / tempo_bpm / ONSET_STEP_S
    reach = round(period / 8)
    bell = np.exp(-0.5 * np.square(np.arange(-reach, reach + 1) * 32 / period))
    strength = np.convolve(strength / strength.std(), bell)[reach:][: len(strength)]
    shortest, longest = round(period / 2), round(2 * period)
    gaps = np.arange(longest, shortest - 1, -1)
    costs = _TIGHTNESS * np.square(np.log(gaps / period))
    scores, previous = np.zeros(longest + len(strength)), np.zeros(len(strength), int)
    earlier = sliding_window_view(scores, len(gaps))
    # No beat follows another within `shortest` steps, so that many are settled at once.
    for start in range(0, len(strength), shortest):
        steps = np.arange(start, min(start + shortest, len(strength)))
        options = earlier[steps] - costs
        scores[longest + steps] = strength[steps] + options.max(axis=1)
        previous[steps] = steps - gaps[options.argmax(axis=1)]
    last = scores[longest:][-round(period) :]
    chain = [len(strength) - len(last) + int(last.argmax())]
    while previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    beats = np.array(chain[::-1])
    heard = np.flatnonzero(strength[beats] >= 0.3 * np.median(strength[beats]))
    return beats[heard[0] : heard[-1] + 1] * ONSET_STEP_S
