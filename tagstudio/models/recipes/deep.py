"""Recipes of a sparse autoencoder or stacked RBM, followed by support vector machines."""

from dataclasses import replace

from tagstudio.features.sorted_bags import fit_sorted_bags, mel_and_mfcc
from tagstudio.models.parameters import Parameter, Settings
from tagstudio.models.recipe import Features, Recipe
from tagstudio.predictors.kernels import KERNELS

SORTED_BAGS = Features(
    mel_and_mfcc,
    fit_sorted_bags,
    (
        Parameter(
            "bag_frames",
            "Frames in a bag",
            20,
            "Each feature is sorted over this many frames, 20 ms apart. Bags overlap by half.",
            low=1,
            high=200,
            sweep=(1, 5, 10, 20, 40, 80),
        ),
    ),
    usual_rate_hz=24_000,  # 128 ms is then 3,072 samples, a size that the FFT handles quickly
)

_SHAPE = (
    Parameter(
        "components",
        "Principal components",
        64,
        "How many of the features' main directions the first layer sees.",
        low=1,
        high=2000,
        sweep=(16, 32, 64, 128, 256),
    ),
    Parameter(
        "layer_1",
        "Units in layer 1",
        300,
        "The SVMs see the codes of all layers.",
        low=1,
        high=2000,
        sweep=(30, 100, 300, 600),
    ),
    *(
        Parameter(
            f"layer_{depth}",
            f"Units in layer {depth}",
            units,
            "0 leaves this layer out.",
            high=2000,
            sweep=(0, 10, 30, 100, 300),
        )
        for depth, units in ((2, 100), (3, 30))
    ),
    Parameter(
        "decay",
        "Weight decay",
        0.003,
        "Larger values keep the layers' weights smaller and their codes smoother.",
        high=1,
        sweep=(0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
    ),
)

_AUTOENCODER = (
    *_SHAPE,
    Parameter(
        "iterations",
        "Iterations per layer",
        400,
        "Steps of L-BFGS. Fewer are quicker and leave a higher loss.",
        low=1,
        high=10_000,
        sweep=(10, 25, 50, 100, 200, 400),
    ),
    Parameter(
        "sparsity",
        "Sparsity target",
        0.1,
        "How active a unit should be on average, from 0 for never to 1 for always.",
        low=0.01,
        high=0.99,
        sweep=(0.02, 0.05, 0.1, 0.2, 0.5),
    ),
    Parameter(
        "sparsity_weight",
        "Sparsity penalty",
        3.0,
        "How firmly units are held to the sparsity target.",
        high=100,
        sweep=(0, 0.3, 1, 3, 10),
    ),
)

_RBM = (
    *_SHAPE,
    Parameter(
        "updates",
        "Updates per layer",
        2000,
        "Steps of contrastive divergence, each on 64 random recordings.",
        low=1,
        high=100_000,
        sweep=(100, 300, 1000, 2000, 5000),
    ),
    Parameter(
        "learning_rate",
        "Learning rate",
        0.05,
        "The size of the first steps, which then shrink. Lower it if the loss rises.",
        low=0.0001,
        high=0.2,
        sweep=(0.005, 0.01, 0.02, 0.05, 0.1),
    ),
)

_MULTIKERNEL = (
    Parameter(
        "damping",
        "Damping of whitening",
        1.0,
        "0 makes all principal components equally strong. At 1 the weak ones stay weak. Where it "
        "is automatic, smaller training sets get more.",
        high=100,
        sweep=(0, 0.001, 0.003, 0.01, 0.1, 1),
    ),
    Parameter(
        "kernel",
        "Kernel",
        "all",
        "How recordings are compared. all learns a weight for each of the five.",
        choices=("all", *KERNELS),
    ),
    Parameter(
        "cost",
        "SVM cost C",
        0.3,
        "Larger values follow the training labels more closely.",
        low=0.001,
        high=100,
        sweep=(0.03, 0.1, 0.3, 1, 3, 10),
    ),
    Parameter(
        "landmarks",
        "Most landmarks",
        2000,
        "Larger training sets are compared with this many of their recordings, to bound memory.",
        low=10,
        high=8000,
        sweep=(100, 300, 1000, 2000, 4000),
    ),
    Parameter(
        "hidden_units",
        "Units in the label network",
        32,
        "The network turns SVM scores into probabilities, and its units let one label inform "
        "another. With 0, each score is only rescaled.",
        high=512,
        sweep=(0, 8, 32, 128),
    ),
)

_PLAIN_SVM_DEFAULTS: Settings = {"damping": None, "kernel": "rbf", "hidden_units": 0}
_PLAIN_SVM = tuple(
    replace(parameter, default=_PLAIN_SVM_DEFAULTS.get(parameter.name, parameter.default))
    for parameter in _MULTIKERNEL
)

SAE_MULTIKERNEL = Recipe(
    "sae-multikernel",
    "Sparse autoencoder + multi-kernel SVM",
    "Learns a code for timbre without labels, compares recordings in five ways, and lets related "
    "labels inform each other. Published for music tags.",
    SORTED_BAGS,
    "tagstudio.learners.deep:autoencoder_svm",
    (*_AUTOENCODER, *_MULTIKERNEL),
    pretrains=True,
)

RBM_MULTIKERNEL = Recipe(
    "rbm-multikernel",
    "Boltzmann machines + multi-kernel SVM",
    "Learns a probabilistic code for timbre without labels, compares recordings in five ways, and "
    "lets related labels inform each other. Published for music tags.",
    SORTED_BAGS,
    "tagstudio.learners.deep:rbm_svm",
    (*_RBM, *_MULTIKERNEL),
    pretrains=True,
)

SAE_SVM = replace(
    SAE_MULTIKERNEL,
    name="sae-svm",
    title="Sparse autoencoder + SVM",
    summary="Whitens the features, learns a code for them without labels, and separates the "
    "classes with one kernel. Published for acoustic scenes.",
    learner_parameters=(*_AUTOENCODER, *_PLAIN_SVM),
)

RBM_SVM = replace(
    RBM_MULTIKERNEL,
    name="rbm-svm",
    title="Boltzmann machines + SVM",
    summary="Whitens the features, learns a probabilistic code for them without labels, and "
    "separates the classes with one kernel. Published for acoustic scenes.",
    learner_parameters=(*_RBM, *_PLAIN_SVM),
)
