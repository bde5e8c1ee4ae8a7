"""Who speaks when: voice embeddings, their clustering, and timelines."""
