"""Lexicons: words, their pronunciations, and the units that those are made of."""
