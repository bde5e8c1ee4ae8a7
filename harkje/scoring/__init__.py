"""Counting the errors in a transcript, and explaining them."""
