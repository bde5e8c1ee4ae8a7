# The experiments of de Vos and Verberne on any English speech. README.md explains each setting.
languages: [en]
skip: [speakers, lexicon, train, neural-lm, rescore, export]

data:
  corpora:
    - {name: en, format: tsv, language: en, path: [speech/en-librispeech, speech/en]}

text:
  sources:
    - {path: "text/en/*", language: en}

decode: {folds: 5}

extra:
  # The paper also has facebook/wav2vec2-large-960h and facebook/wav2vec2-base-10k-voxpopuli-ft-en.
  models: [facebook/wav2vec2-base-960h]
  orders: [3, 5]
  hotword_weights: [0.5, 1, 3, 10]
  papers: papers
  lists: speech/en-librispeech/rare_words.tsv
