"""Readable text: capitals, punctuation and digits for spoken words, and no fillers."""
