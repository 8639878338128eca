"""A quick recipe for acoustic scenes, which the Teach panel of Live uses."""

from tagstudio.features.background import band_powers, fit_background
from tagstudio.models.recipe import Features, Recipe

QUICK_SCENES = Recipe(
    "quick-scenes",
    "Scenes from one take each",
    "Knows a place again by its steady background, at any level and with someone talking. It "
    "trains in a moment, but for new places of the same kind use Best automatic.",
    Features(band_powers, fit_background, longest_window_s=3.0, steady_only=True),
    "tagstudio.learners.prototypes:Prototypes",
    least_recordings=1,
)
