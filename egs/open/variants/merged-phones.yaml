lexicon: {units: merged-phones}
