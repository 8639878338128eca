"""Multi-instance recipes for birds, in which a recording is the bag of its calls."""

from dataclasses import replace

from tagstudio.features.call_bags import call_bag, fit_codebook, fit_padded_bag
from tagstudio.models.parameters import Parameter
from tagstudio.models.recipe import Features, Recipe
from tagstudio.models.recipes.deep import RBM_MULTIKERNEL, SAE_MULTIKERNEL

_USUAL_RATE_HZ = 48_000

_CODEBOOK = Features(
    call_bag,
    fit_codebook,
    (
        Parameter(
            "words",
            "Call types",
            300,
            "The training calls are sorted into at most this many types, without their labels.",
            low=1,
            high=5000,
            sweep=(30, 100, 300, 1000),
        ),
    ),
    usual_rate_hz=_USUAL_RATE_HZ,
)

SEGMENTS_MULTIKERNEL = Recipe(
    "segments-multikernel",
    "Calls + multi-kernel SVM",
    "Finds the calls, notes which types a recording has, and compares recordings in five ways. "
    "Published for birds.",
    _CODEBOOK,
    "tagstudio.learners.svm:multikernel_svm",
    (
        SAE_MULTIKERNEL.parameter("kernel"),
        replace(SAE_MULTIKERNEL.parameter("cost"), default=1.0),
        SAE_MULTIKERNEL.parameter("landmarks"),
        SAE_MULTIKERNEL.parameter("hidden_units"),
    ),
)

SEGMENTS_SAE = replace(
    SAE_MULTIKERNEL,
    name="segments-sae",
    title="Calls + sparse autoencoder + multi-kernel SVM",
    summary="Finds the calls, learns a code for the types that a recording has without labels, "
    "and compares recordings in five ways. Published for birds.",
    features=_CODEBOOK,
)

SEGMENTS_RBM = replace(
    RBM_MULTIKERNEL,
    name="segments-rbm",
    title="Calls + Boltzmann machines + multi-kernel SVM",
    summary="Finds the calls, learns a probabilistic code for the types that a recording has "
    "without labels, and compares recordings in five ways. Published for birds.",
    features=_CODEBOOK,
)

MIML_MLP = Recipe(
    "miml-mlp",
    "Calls + multi-instance network",
    "Finds the calls and learns which call is which species, from species lists alone. "
    "Published for birds.",
    Features(
        call_bag,
        fit_padded_bag,
        (
            Parameter(
                "most_segments",
                "Most calls in a window",
                64,
                "Of more calls than this, those that are least alike are kept.",
                low=1,
                high=2000,
                sweep=(4, 16, 64, 256),
            ),
        ),
        usual_rate_hz=_USUAL_RATE_HZ,
    ),
    "tagstudio.learners.miml:MimlMlp",
    (
        Parameter(
            "hidden_units",
            "Hidden units",
            64,
            "The width of the network that judges each call.",
            low=1,
            high=1024,
            sweep=(8, 16, 32, 64, 128),
        ),
        Parameter(
            "decay",
            "Weight decay",
            5.0,
            "Larger values keep the weights smaller. It counts for less the more recordings "
            "there are.",
            high=1000,
            sweep=(0.3, 1, 2, 5, 10, 20),
        ),
        Parameter(
            "iterations",
            "Iterations",
            300,
            "Steps of L-BFGS. Fewer are quicker and leave a higher loss.",
            low=1,
            high=10_000,
            sweep=(30, 100, 300, 1000),
        ),
    ),
)
