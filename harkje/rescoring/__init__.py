"""Neural language models, and choosing among the decoder's hypotheses with them."""
