features: {encoder: null}
