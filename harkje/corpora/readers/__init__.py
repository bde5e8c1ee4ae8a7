"""One reader for each layout of corpus."""
