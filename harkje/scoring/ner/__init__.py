"""Subtitle accuracy by the NER model, as Gregori applies it to recognisers: a person judges each error."""
