# Frisian alone: no Dutch utterances, words, phones or documents.
languages: [fy]

text:
  sources:
    - {path: texts/fy, language: fy, optional: true}

extra: {setup: frisian}
