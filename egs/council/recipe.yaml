# The system of Bentum et al. (2022), in its basic set-up; setups/ has the others. docs/replication.md compares them
# with the paper. Below --corpus-root: fcmc/, fame/, and the councils' documents in texts/.
languages: [fy, nl]

data:
  corpora:
    - {name: council, format: fcmc, path: fcmc, skip_unusable: true}
    - {name: fame, format: fame, path: fame, language: fy, splits: [train, test], skip_unusable: true}

text:
  sources:
    - {path: texts/fy, language: fy, optional: true}
    - {path: texts/nl, language: nl, optional: true}
    - {path: texts/mixed, optional: true}
  tagger: bayes

# With no labels, each audio file stands for one speaker.
speakers: {label: false, embed: true, embedder: cnn}

lexicon:
  units: phones
  min_count: 5
  base:
    # FAME! writes Frisian as `fr`. Words with no tag are Frisian too.
    - {path: "fame/**/lex.asr", language: fy, tags: &tags {fr: fy, nl: nl}}
    - {path: "fame/**/lex.oov", language: fy, tags: *tags, optional: true}
  join: []

lm:
  order: 3
  setup: pooled
  by_context: false
  models:
    - {name: fame, path: "fame/**/LM_FR_IKN3G*", language: fy, tags: *tags}
  weights: {fame: 0.5}

# Kaldi's chain recipes vary only the speed.
features: {encoder: null, copies: 3, speed_change: 0.1, balance: 0, noisy: 0, reverberant: 0, spliced: 0, short: 0}

train:
  objective: mmi
  network: {kind: tdnnf, width: 1024, bottleneck: 128, layers: 12}
  speaker_input: both
  epochs: 10

neural_lm: {enabled: true, layers: 6, width: 512}

extra: {setup: basic}
