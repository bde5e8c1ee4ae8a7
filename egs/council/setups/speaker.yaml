# The basic set-up, with the speakers of the council meetings labelled automatically. The paper's best.
speakers: {label: true}

extra: {setup: speaker}
