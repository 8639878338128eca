"""BirdNET's own library on a folder, keeping scores from 0.05 up as a scan does.

python birdnet_peer.py NETWORK FOLDER WORKERS BATCH FIRST_FILE_SCORES.npy
"""

import sys
from pathlib import Path

import birdnet
import numpy as np

if __name__ == "__main__":
    network, folder, workers, batch, out = sys.argv[1:]
    labels = next(Path(network).parent.glob("*Labels.txt"))
    model = birdnet.load_custom(
        "acoustic", "2.4", "tf", network, labels, library="litert", check_validity=False
    )
    result = model.predict(
        sorted(Path(folder).iterdir()),
        top_k=20,  # quicker than keeping all species
        default_confidence_threshold=0.05,
        n_workers=int(workers),
        batch_size=int(batch),
    )
    scores, kept = np.zeros((result.species_ids.shape[1], 6522)), ~result.species_masked[0]
    scores[np.nonzero(kept)[0], result.species_ids[0][kept]] = result.species_probs[0][kept]
    np.save(out, scores)
