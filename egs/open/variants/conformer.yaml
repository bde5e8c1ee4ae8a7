train: {network: {kind: conformer, width: 144, layers: 3}}
