"""The table of recipes, in the order in which they are offered."""

from tagstudio.errors import SettingError
from tagstudio.models.recipe import Recipe
from tagstudio.models.recipes.bag_of_words import BOW_LOGISTIC

RECIPES = {recipe.name: recipe for recipe in (BOW_LOGISTIC,)}
DEFAULT_RECIPE = next(iter(RECIPES))


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise SettingError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name]
