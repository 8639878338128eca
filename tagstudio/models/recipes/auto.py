"""The default recipe."""

from tagstudio.features.summaries import fit_summary
from tagstudio.features.texture import texture
from tagstudio.models.parameters import Parameter
from tagstudio.models.recipe import Features, Recipe

AUTO = Recipe(
    "auto",
    "Best automatic",
    "Describes timbre, texture, rhythm and harmony, and learns from your examples how much each "
    "matters. Needs no settings.",
    Features(texture, fit_summary),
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
    ),
)
