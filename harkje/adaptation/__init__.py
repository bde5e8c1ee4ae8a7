"""Adapting a model to a meeting, from its papers or from its own first transcript."""
