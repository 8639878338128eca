import numpy as np

from tagstudio.features.harmony import BANDS_PER_OCTAVE, OCTAVES, harmony


def chord(root, semitones):
    image = np.zeros((20, OCTAVES * BANDS_PER_OCTAVE), np.float32)
    image[:, 2 * BANDS_PER_OCTAVE + 3 * (root + np.array(semitones))] = 5
    return harmony(image)


def test_the_key_does_not_matter_but_the_mode_does():
    major, minor = (0, 4, 7), (0, 3, 7)
    np.testing.assert_allclose(chord(2, major), chord(9, major), atol=0.01)
    assert np.abs(chord(2, major) - chord(2, minor)).max() > 0.5
