# One model on all text of all languages together.
lm: {setup: pooled}
