"""What a model keeps of the recordings that it learnt from: enough to know them, and no place."""

import numpy as np

from tagstudio.formats.recorders import read_recorder
from tagstudio.models.model import TrainingData
from tagstudio.models.places import discreet_name
from tagstudio.parts import Array
from tagstudio.workflows.corpus import Corpus
from tagstudio.workflows.traits import signatures, traits_of


def training_data(corpus: Corpus, priors: Array) -> TrainingData:
    sites = {example.site for example in corpus.examples}
    sites |= {read_recorder(path).site for path in {source.path for source in corpus.sources}}
    origins = {source.content.cut_from for source in corpus.sources} - {0}
    found = signatures(traits_of(corpus.sources))
    return TrainingData(
        discreet_name(corpus.name, sites),
        corpus.fingerprints,
        priors,
        np.array(sorted(origins), np.uint64),
        np.unique(found[found.any(axis=1)], axis=0),
    )
