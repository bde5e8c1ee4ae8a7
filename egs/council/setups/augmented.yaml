# The basic set-up, and the Spoken Dutch Corpus in cgn/ without its telephone speech of 8 kHz.
data:
  corpora:
    - {name: council, format: fcmc, path: fcmc, skip_unusable: true}
    - {name: fame, format: fame, path: fame, language: fy, splits: [train, test], skip_unusable: true}
    - {name: cgn, format: cgn, path: cgn, splits: [train], exclude: ["comp-c/*", "comp-d/*"], skip_unusable: true}

extra: {setup: augmented}
