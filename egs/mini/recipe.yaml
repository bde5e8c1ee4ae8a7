# A whole system in a few minutes, on synthetic speech. After a run, exp/settings.json shows every setting.
languages: [fy, nl]

data:
  corpora:
    # Your own recordings: {name: raad, format: tsv, language: fy, path: recordings}, below --corpus-root.
    - {name: mini, format: synthetic, path: "{share}/lm/mini"}

text:
  sources:
    - {path: "{share}/lm/mini/text/fy.txt", language: fy}
    - {path: "{share}/lm/mini/text/nl.txt", language: nl}

features:
  # Real speech needs a pretrained encoder unless there are tens of hours of it: openai/whisper-small, for example.
  encoder: null
  copies: 3

neural_lm: {enabled: true, layers: 1, width: 128, epochs: 10, batch_pieces: 512}
