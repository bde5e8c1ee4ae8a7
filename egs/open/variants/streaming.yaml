# A filterbank conformer that hears 1 s ahead, for many live streams. It needs tens of hours of speech.
features: {encoder: null}
train: {network: {kind: conformer, width: 256, layers: 7, look_ahead: 1.0}}
