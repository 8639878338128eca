"""Recipes on the bag of audio words."""

from tagstudio.features.mfcc import delta_mfcc
from tagstudio.features.words import fit_bag_of_words
from tagstudio.models.parameters import Parameter
from tagstudio.models.recipe import Features, Recipe

BAG_OF_WORDS = Features(
    delta_mfcc,
    fit_bag_of_words,
    (
        Parameter(
            "words",
            "Dictionary size K",
            2000,
            "How many typical frames the dictionary holds. Small datasets get fewer.",
            low=2,
            high=10_000,
            sweep=(10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
        ),
        Parameter(
            "dictionary_frames",
            "Frames for the dictionary",
            100_000,
            "How many frames, drawn from the training recordings, k-means sees.",
            low=100,
            high=2_000_000,
        ),
    ),
    longest_window_s=300.0,
    usual_rate_hz=22_050,
)

BOW_LOGISTIC = Recipe(
    "bow-logistic",
    "Bag of audio words + logistic regression",
    "Counts how often each of a dictionary of typical sounds occurs, and weighs the counts for "
    "each label. Quick, and easy to reason about.",
    BAG_OF_WORDS,
    "tagstudio.learners.logistic:JointLogistic",
    (
        Parameter(
            "penalty",
            "Penalty",
            "l2",
            "l2 keeps weights small, l1 sets most to zero, none leaves them free.",
            choices=("l2", "l1", "none"),
        ),
        Parameter(
            "strength",
            "Penalty strength λ",
            None,
            "Larger values give a simpler model. By default 0.01 for l2 and 0.001 for l1.",
            high=1000,
            sweep=(1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10),
        ),
        Parameter(
            "tune",
            "Choose λ by cross-validation",
            False,
            "Tries eight strengths on folds of the training set and keeps the best.",
        ),
        Parameter(
            "iterations",
            "Most iterations",
            1000,
            "The solver stops earlier once the loss no longer falls.",
            low=1,
            high=100_000,
        ),
    ),
)
