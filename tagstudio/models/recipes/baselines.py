"""Generative baselines: Codeword Bernoulli Average, and a Gaussian mixture per label."""

from tagstudio.models.parameters import Parameter
from tagstudio.models.recipe import Recipe
from tagstudio.models.recipes.bag_of_words import BAG_OF_WORDS

CBA = Recipe(
    "cba",
    "Audio words that vote (CBA)",
    "Codeword Bernoulli Average: each typical sound has a chance of each label, and a recording "
    "gets the mean over its sounds.",
    BAG_OF_WORDS,
    "tagstudio.learners.cba:CodewordBernoulliAverage",
    (
        Parameter(
            "smoothing",
            "Smoothing",
            0.03,
            "Holds each word near the label's overall frequency, with the weight of this many "
            "recordings.",
            high=1000,
            sweep=(0, 0.003, 0.01, 0.03, 0.1, 0.3, 1),
        ),
        Parameter(
            "iterations",
            "Most iterations",
            100,
            "Rounds of expectation and maximisation. They stop once the loss no longer changes.",
            low=1,
            high=10_000,
            sweep=(1, 3, 10, 30, 100, 300),
        ),
    ),
    baseline=True,
)

GMM = Recipe(
    "gmm",
    "A Gaussian mixture per label (GMM)",
    "Models the sounds that occur under each label, and asks by Bayes' rule which model explains "
    "a recording best.",
    BAG_OF_WORDS,
    "tagstudio.learners.gmm:TiedMixtures",
    (
        Parameter(
            "smoothing",
            "Smoothing",
            1.0,
            "Holds each label's mixture near that of all recordings, with the weight of this "
            "many recordings.",
            low=0.001,
            high=10_000,
            sweep=(0.1, 1, 3, 10, 30, 100),
        ),
        Parameter(
            "evidence",
            "Independent frames",
            2.0,
            "How many separate observations a window counts as. More gives surer probabilities.",
            low=0.1,
            high=1000,
            sweep=(1, 2, 5, 10, 30, 100),
        ),
    ),
    baseline=True,
)
