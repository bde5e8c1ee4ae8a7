lexicon: {units: pieces, pieces: 150}
