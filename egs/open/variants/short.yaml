# The base of the comparisons in RESULTS.md: a short run, a plain lexicon, narrow beams, the first pass alone.
lexicon: {word_lists: [], respell: []}
decode: null
train: {epochs: 2}
neural_lm: {enabled: false}
rescore: {whisper: false}
