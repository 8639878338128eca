"""Print the tempo and key of files as JSON, in a Python that has `essentia`.

tempo_key_peer.py RATE FILE...    44100 is Essentia's default, and 22050 is quicker
"""

import json
import sys
import time

from essentia.standard import KeyExtractor, MonoLoader, PercivalBpmEstimator

rate_hz, results = int(sys.argv[1]), []
for file in sys.argv[2:]:
    start, used = time.perf_counter(), time.process_time()
    samples = MonoLoader(filename=file, sampleRate=rate_hz, resampleQuality=4)()
    # An estimator that is used again repeats its first tempo.
    tempo, key = PercivalBpmEstimator(sampleRate=rate_hz), KeyExtractor(sampleRate=rate_hz)
    tempo_bpm, (tonic, mode, _) = tempo(samples), key(samples)
    times = {"seconds": time.perf_counter() - start, "processor_s": time.process_time() - used}
    results.append({"tempo_bpm": tempo_bpm, "key": f"{tonic} {mode}", **times})
print(json.dumps(results))
