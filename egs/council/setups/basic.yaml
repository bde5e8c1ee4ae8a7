# FAME! and the council meetings, with each audio file taken for one speaker: recipe.yaml as it is.
extra: {setup: basic}
