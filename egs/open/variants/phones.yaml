lexicon: {units: phones}
