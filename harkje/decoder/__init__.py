"""The decoder: from CTC log-posteriors to words."""
