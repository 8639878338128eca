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
    ),
)
