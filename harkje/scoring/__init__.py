"""Word errors and their confidence intervals."""
