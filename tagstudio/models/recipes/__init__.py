"""The table of recipes, in the order in which they are offered."""

from tagstudio.errors import SettingError
from tagstudio.models.recipe import Recipe
from tagstudio.models.recipes.auto import AUTO
from tagstudio.models.recipes.bag_of_words import BOW_LOGISTIC
from tagstudio.models.recipes.baselines import CBA, GMM
from tagstudio.models.recipes.deep import RBM_MULTIKERNEL, RBM_SVM, SAE_MULTIKERNEL, SAE_SVM
from tagstudio.models.recipes.embeddings import EMBEDDINGS
from tagstudio.models.recipes.scenes import QUICK_SCENES
from tagstudio.models.recipes.segments import (
    MIML_MLP,
    SEGMENTS_MULTIKERNEL,
    SEGMENTS_RBM,
    SEGMENTS_SAE,
)

RECIPES = {
    recipe.name: recipe
    for recipe in (
        AUTO,
        EMBEDDINGS,
        BOW_LOGISTIC,
        SAE_MULTIKERNEL,
        RBM_MULTIKERNEL,
        SAE_SVM,
        RBM_SVM,
        SEGMENTS_MULTIKERNEL,
        SEGMENTS_SAE,
        SEGMENTS_RBM,
        MIML_MLP,
        QUICK_SCENES,
        CBA,
        GMM,
    )
}
DEFAULT_RECIPE = next(iter(RECIPES))


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise SettingError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name]
