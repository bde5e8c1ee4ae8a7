"""Recipes: their settings, their work folder, and the runner of their stages."""
