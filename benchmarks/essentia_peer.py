"""musicnn in Essentia, in a Python that has `essentia-tensorflow`.

essentia_peer.py GRAPH.pb tag FILE...    tags the files, as its documentation shows
essentia_peer.py GRAPH.pb patches FILE   prints the seconds that one decoded file takes
"""

import sys
import time

from essentia.standard import MonoLoader, TensorflowPredictMusiCNN

graph, task, *files = sys.argv[1:]
# Patches end to end, as TagStudio has them. Essentia's default overlap is twice the work.
network = TensorflowPredictMusiCNN(graphFilename=graph, patchHopSize=187)
for file in files:
    samples = MonoLoader(filename=file, sampleRate=16000, resampleQuality=4)()
    seconds = []
    for _ in range(4 if task == "patches" else 1):
        start = time.perf_counter()
        network(samples).mean(axis=0)
        seconds.append(time.perf_counter() - start)
    if task == "patches":
        print(min(seconds))
