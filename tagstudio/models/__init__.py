"""Recipes, trained models and the model file."""
