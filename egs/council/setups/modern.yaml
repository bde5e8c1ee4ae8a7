# The same data with the design of egs/open: a pretrained encoder, letters, and an open vocabulary.
# `null` restores Harkje's default.
text: {tagger: null}

speakers: {embed: null, embedder: null}

lexicon: {units: null, min_count: null, join: null}

lm: {setup: null, by_context: null, weights: null}

features:
  encoder: openai/whisper-small
  copies: 2
  speed_change: null
  balance: null
  noisy: null
  reverberant: null
  spliced: null
  short: null

train: null

extra: {setup: modern}
