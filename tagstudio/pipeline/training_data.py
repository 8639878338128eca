"""What a model keeps of the recordings that it learnt from: enough to know them, and no place."""

import numpy as np

from tagstudio.formats.recorders import read_recorder
from tagstudio.models.model import TrainingData
from tagstudio.models.places import name_without_places
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.provenance import signatures, traits_of


def training_data(corpus: Corpus, priors: Array) -> TrainingData:
    sites = {example.site for example in corpus.examples}
    sites |= {
        read_recorder(path).site for path in {input_file.path for input_file in corpus.inputs}
    }
    origins = {input_file.content.cut_from for input_file in corpus.inputs} - {0}
    found = signatures(traits_of(corpus.inputs))
    return TrainingData(
        name_without_places(corpus.name, sites),
        corpus.fingerprints,
        priors,
        np.array(sorted(origins), np.uint64),
        np.unique(found[found.any(axis=1)], axis=0),
    )
