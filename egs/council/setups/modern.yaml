# The same data with Harkje's own best settings: a pretrained encoder, letters, and an open vocabulary.
text: {tagger: context}

speakers: {embed: false, embedder: resemblyzer}

lexicon: {units: letters, min_count: 1, join: [compounds, abbreviations]}

lm: {setup: mixture, by_context: true, weights: {}}

features: {encoder: openai/whisper-small, copies: 2}

train:
  objective: ctc
  speaker_input: none

extra: {setup: modern}
