"""Acoustic models: from sound to CTC log-posteriors."""
