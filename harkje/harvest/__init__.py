"""Training data and word times from long recordings and the texts that go with them."""
