"""A corpus of meetings for researchers: one table of all that was said, and its topics."""
