train: {objective: mmi}
