# Adds generated code-switched text to the mixture, for speech that switches within sentences.
# Frisian text gets some Dutch words, and Dutch text turns mostly Frisian, with Dutch where the table has no pair.
lm:
  setup: mixture
  switching:
    pairs: lexicon/fy_nl_word_pairs.tsv
    rates: {fy: 0.15, nl: 0.85}
