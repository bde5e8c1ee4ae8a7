# The base of the comparisons in RESULTS.md: a short run, a small lexicon, the first pass alone.
lexicon: {word_lists: []}
train: {epochs: 2}
neural_lm: {enabled: false}
rescore: {whisper: false}
