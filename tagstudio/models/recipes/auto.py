"""The default recipe."""

from tagstudio.features.summaries import fit_summary
from tagstudio.features.texture import texture
from tagstudio.models.parameters import Parameter
from tagstudio.models.recipe import Features, Recipe

_LOUDNESS = Parameter(
    "loudness",
    "Loudness is evidence",
    False,
    "Lets the model use how loud a recording is. Turn it on only where the recorder's gain is "
    "the same in training and in use.",
)

_VARIATIONS = Parameter(
    "variations",
    "Vary scarce examples",
    True,
    "Where classes have few examples, each is also heard faster, slower and in part. Training "
    "takes longer, and the file is larger.",
)

_UNLABELLED = Parameter(
    "unlabelled",
    "Most unlabelled recordings",
    500,
    "Where classes have few examples, recordings without labels are learnt from too, if that "
    "helps on held-out examples. 0 is quicker, and keeps their features out of the file.",
    high=1000,
    sweep=(0, 100, 500),
)

AUTO = Recipe(
    "auto",
    "Best automatic",
    "Describes timbre, texture, rhythm and harmony, and learns from your examples how much each "
    "matters. Needs no settings.",
    Features(texture, fit_summary, front_end_parameters=(_LOUDNESS,)),
    "tagstudio.learners.fusion:KernelFusion",
    (
        Parameter(
            "landmarks",
            "Most stored examples",
            3000,
            "The model compares a sound with at most this many training examples. On larger "
            "datasets more can be more accurate, but slower and a larger file.",
            low=10,
            high=10_000,
            sweep=(100, 300, 1000, 3000),
        ),
        Parameter(
            "components",
            "Values kept per aspect",
            0,
            "Makes a smaller, quicker model that keeps only the main directions of each aspect "
            "of the sound. 0 keeps everything.",
            high=2000,
            sweep=(16, 32, 64, 128),
        ),
        Parameter(
            "damped",
            "Directions damped per aspect",
            24,
            "Examples of one label differ most in these directions, so they count for less. 0 "
            "makes a smaller file. A model with fewer values per aspect damps none.",
            high=200,
            sweep=(0, 8, 24, 64),
        ),
        Parameter(
            "trees",
            "Trees",
            200,
            "For ready features, a forest joins in as far as it helps on held-out examples. 0 "
            "makes a smaller, quicker model.",
            high=2000,
            sweep=(0, 50, 200, 800),
        ),
    ),
    example_parameters=(_VARIATIONS, _UNLABELLED),
)
