title: "Word vectors for spaCy"
description: >-
  Turns raw text into word vectors and an installable spaCy pipeline. Set variables after the
  directory, as in `spacy project run all . --vars.corpus my_text.txt --vars.dim 300`.

# Any setting of `spacy-w2v train --help` is a variable too, such as `lang: "de"` or `dim: 300`.
vars:
  # A file or a folder. Empty means the text that the output was made from, or for an empty output
  # a small sample of Wikipedia that comes with gensim.
  corpus: ""
  text8: "assets/text8.zip"
  text8_md5: "f26f94c5209bc6159618bad4a559ff81"

# Each step gets all the variables as one JSON object, which is the only form in which spaCy passes
# on a backslash or a variable that is not listed above. spaCy substitutes twice: first these two
# lines, and then the object into the commands.
variables: "[${vars}]"
later: "{project.variables}"

assets:
  - dest: "${vars.text8}"
    url: "https://mattmahoney.net/dc/text8.zip"
    checksum: "f26f94c5209bc6159618bad4a559ff81"
    description: "17M words of Wikipedia, cleaned by Matt Mahoney"

workflows:
  all: [prepare, train, evaluate, package, neighbors, report]
  baseline: [prepare, train, train-gensim, compare]
  wordnet: [compare-wordnet, retrofit]
  downstream: [labelled, classify]

# The steps tell for themselves what is up to date, from `workflow.json` in the output folder.
commands:
  - name: prepare
    help: "Tokenize the text, unless it and the options are unchanged"
    script: ["python -m spacy_w2v workflow prepare -- $${project.later}"]

  - name: train
    help: "Learn the vectors, unless the text and the settings are unchanged"
    script: ["python -m spacy_w2v workflow train -- $${project.later}"]

  - name: evaluate
    help: "Score the vectors on analogies and word similarity"
    script: ["python -m spacy_w2v workflow evaluate -- $${project.later}"]

  - name: package
    help: "Build an installable spaCy pipeline"
    script: ["python -m spacy_w2v workflow package -- $${project.later}"]

  - name: neighbors
    help: "Show a word's neighbours, read from the packaged pipeline"
    script: ["python -m spacy_w2v workflow neighbors -- $${project.later}"]

  - name: report
    help: "Write a page that says how good the vectors are and what to change"
    script: ["python -m spacy_w2v workflow report -- $${project.later}"]

  - name: train-gensim
    help: "Train gensim on the same tokens, with the settings that train used"
    script: ["python -m spacy_w2v workflow train-gensim -- $${project.later}"]

  - name: compare
    help: "Print our time and scores beside gensim's"
    script: ["python -m spacy_w2v workflow compare -- $${project.later}"]

  - name: convert
    help: "Convert vectors, as from GloVe to word2vec or back"
    script: ["python -m spacy_w2v workflow convert -- $${project.later}"]

  - name: compare-wordnet
    help: "Compare the vectors with WordNet"
    script: ["python -m spacy_w2v workflow compare-wordnet -- $${project.later}"]

  - name: retrofit
    help: "Pull the vectors toward WordNet's synonyms, and report the change"
    script: ["python -m spacy_w2v workflow retrofit -- $${project.later}"]

  - name: labelled
    help: "Split labelled texts for spaCy, and write a config that reads the vectors"
    script: ["python -m spacy_w2v workflow labelled -- $${project.later}"]

  - name: classify
    help: "Train a text classifier, an entity recogniser or a tagger with and without the vectors, and compare the two"
    script: ["python -m spacy_w2v workflow classify -- $${project.later}"]

  - name: text8
    help: "Verify text8 (fetch it with `spacy project assets`) and run `all` on it"
    script: ["python -m spacy_w2v workflow text8 -- $${project.later}"]
