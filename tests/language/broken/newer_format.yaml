format: 2
name: Future
novelty: 1
