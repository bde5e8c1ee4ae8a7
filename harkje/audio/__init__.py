"""Sound: reading it, cutting it at pauses, and perturbing it."""
