# Openly licensed Frisian and Dutch. README.md gives each input's source; paths are globs below --corpus-root.
languages: [fy, nl]

data:
  corpora:
    - {name: commonvoice-fy, format: commonvoice, language: fy, path: [speech/commonvoice/fy-NL, fy-NL, "*/fy-NL"]}
    - {name: commonvoice-nl, format: commonvoice, language: nl, path: [speech/commonvoice/nl, nl, "cv-corpus*/nl"]}
    - {name: fillets, format: tsv, language: nl, path: speech/nl-fillets, optional: true}
    - {name: nathalie, format: tsv, language: nl, path: speech/nl-nathalie, optional: true}
    - {name: flemishguy, format: tsv, language: nl, path: speech/nl-flemishguy, optional: true}

text:
  sources:
    - {path: "text/fy/*", language: fy, optional: true}
    - {path: "text/nl/*", language: nl, optional: true}
    - {path: council/earlier_minutes, language: nl, optional: true}
    - {path: text/mixed/motion_titles.txt, optional: true}

features:
  encoder: openai/whisper-small
