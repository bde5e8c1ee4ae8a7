# Openly licensed Frisian and Dutch. README.md gives each input's source; paths are globs below --corpus-root.
languages: [fy, nl]

data:
  corpora:
    - &commonvoice
      name: commonvoice-fy
      language: fy
      path: [fy-NL, "*/fy-NL", "*/*/fy-NL"]
      format: commonvoice
      skip_unusable: true
      max_hours: {train: 20, dev: 0.5, test: 2}
    - {<<: *commonvoice, name: commonvoice-nl, language: nl, path: [nl, "*/nl", "*/*/nl"]}
    - {name: fillets, format: tsv, language: nl, path: speech/nl-fillets, optional: true}
    - {name: nathalie, format: tsv, language: nl, path: speech/nl-nathalie, optional: true}
    - {name: flemishguy, format: tsv, language: nl, path: speech/nl-flemishguy, optional: true}

text:
  sources:
    - {path: "text/fy/*", language: fy, optional: true}
    - {path: "text/nl/*", language: nl, optional: true}
    - {path: council/earlier_minutes, language: nl, optional: true}
    - {path: text/mixed/motion_titles.txt, optional: true}
  word_lists:
    - {path: lexicon/fy_wordlist.txt, language: fy, optional: true}
    - {path: lexicon/nl_wikipron.tsv, language: nl, optional: true}

lexicon:
  base:
    - {path: lexicon/fy_wikipron.tsv, language: fy, optional: true}
    - {path: lexicon/nl_wikipron.tsv, language: nl, optional: true}
  word_lists:
    - {path: lexicon/fy_wordlist.txt, language: fy, optional: true}
  respell: [fy]  # for minutes of Frisian speech beside hours of Dutch; drop it when you have hours of both

decode: {beam: 22, unit_beam: 14, max_tokens: 600}

features:
  encoder: openai/whisper-small
  copies: 2

# Three hours of speech are soon learnt by heart, so much is hidden.
train: {objective: mmi, epochs: 10, time_masking: 0.3, channel_masking: 0.4, network: {dropout: 0.2}}
