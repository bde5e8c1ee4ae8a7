# A pruned trigram, for little memory or for exporting a decoding graph.
lm: {order: 3, prune: 3.0e-7}
