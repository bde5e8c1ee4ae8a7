# FAME!, with its own lexicon and language model. --corpus-root is the unpacked corpus, or a folder above it.
languages: [fy, nl]

data:
  corpora:
    - {name: fame, format: fame, path: ., language: fy, skip_unusable: true}

speakers: {label: false}

lexicon:
  units: phones
  base:
    # FAME! writes Frisian as `fr`. Words with no tag are Frisian too.
    - {path: "**/lexicon/lex.asr", language: fy, tags: {fr: fy}}
    - {path: "**/lexicon/lex.oov", language: fy, tags: {fr: fy}, optional: true}
  join: []

lm:
  models:
    - {name: fame, path: "**/lm/LM_FR_IKN3G*", language: fy, tags: {fr: fy}}
  weights: {fame: 1}

features: {encoder: null, copies: 3, speed_change: 0.1}

train:
  objective: mmi
  network: {kind: tdnnf, width: 1024, bottleneck: 128, layers: 12}
  speaker_input: mean
  epochs: 20
