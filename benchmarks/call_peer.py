"""Call segmentation with scikit-maad's ordinary calls: `python -m benchmarks.call_peer FILE`."""

import sys
import warnings
from pathlib import Path

import soundfile
from maad import rois, sound, util

from tagstudio.segments import Segment

_BLOCK_S = 60


def maad_boxes(path: Path) -> list[Segment]:
    """A minute at a time, since it holds the whole spectrogram in memory several times over."""
    warnings.filterwarnings("ignore", category=FutureWarning, module="maad")
    boxes = []
    with soundfile.SoundFile(path) as file:
        for index, block in enumerate(file.blocks(_BLOCK_S * file.samplerate, always_2d=True)):
            power, times_s, hz, _ = sound.spectrogram(block[:, 0], file.samplerate)
            levels = util.power2dB(power, db_range=96) + 96
            smooth = sound.smooth(sound.remove_background(levels)[0])
            mask = rois.create_mask(smooth, mode_bin="relative", bin_std=6, bin_per=0.5)
            found = rois.select_rois(mask, min_roi=25)[1]
            if len(found):
                table = util.format_features(found, times_s + index * _BLOCK_S, hz)
                boxes += [
                    Segment(*row) for row in table[["min_t", "max_t", "min_f", "max_f"]].values
                ]
    return boxes


if __name__ == "__main__":
    maad_boxes(Path(sys.argv[1]))
