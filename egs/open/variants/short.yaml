# The base of the comparisons in RESULTS.md: a short run, a plain lexicon, narrow beams, the first pass alone.
lexicon: {word_lists: [], respell: []}
decode: null
train: {objective: ctc, epochs: 2, time_masking: 0.2, channel_masking: 0.2, network: {dropout: 0.15}}
neural_lm: {enabled: false}
rescore: {whisper: false}
