# A model for each text source, interpolated. A source weighs more after words that it knows well.
lm: {setup: mixture, by_context: true}
