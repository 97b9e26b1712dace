# The site. scripts/build_site.py renders it from the notebooks' stored outputs: make docs
project:
  type: website
  output-dir: _docs
  resources: ["mathjax/**"]

execute:
  enabled: false

format:
  html:
    theme: default
    css: styles.css
    toc: true
    code-copy: true
    code-overflow: wrap
    lightbox: true
    include-after-body: scrollers.html
    format-links: false
    notebook-links: false
    html-math-method:
      method: mathjax
      url: /mathjax/tex-svg-full.js
    grid:
      sidebar-width: 250px
      body-width: 930px
      margin-width: 170px

# Leaves out a polyfill that Quarto would load from another host.
mathjax: false

website:
  title: drcove
  search: true
  page-navigation: true
  sidebar:
    style: docked
    collapse-level: 1
    # scripts/build_site.py expands the patterns. A notebook goes to the first one that it matches,
    # and a pattern that matches nothing is skipped.
    contents:
      - text: Home
        href: index.ipynb
      - tutorials/*_question.ipynb
      - tutorials/*_tour.ipynb
      - section: "Learn DRCoVe"
        contents:
          - corpus/*_documents.ipynb
          - corpus/*_tokens.ipynb
          - corpus/*_vocabulary.ipynb
          - embedding/0*.ipynb
          - embedding/paper/*.ipynb
      - section: "Learn MV-RNN"
        contents:
          - compose/*_trees.ipynb
          - compose/*_recursion.ipynb
          - compose/*_composition.ipynb
          - compose/*_training.ipynb
          - tutorials/*_matrices_*.ipynb
      - section: Tutorials
        contents: [tutorials/*.ipynb]
      - section: Results
        contents: [experiments/*.ipynb]
      - section: Reference
        contents: [reference/*.ipynb]
      - section: Beyond the papers
        contents:
          - section: Our default vectors
            contents: [embedding/default/*.ipynb]
          - section: Terms and concepts
            contents: [corpus/0*.ipynb, corpus/*_parses.ipynb, concepts/*.ipynb]
          - section: Triplets and evidence
            contents: [knowledge/*.ipynb]
          - section: Questions and the report
            contents: [queries/*.ipynb, report/*.ipynb]
          - section: Using and judging vectors
            contents: [vectors/*.ipynb, evaluation/*.ipynb]
          - section: The classifiers
            contents: [compose/*.ipynb, relations/*.ipynb]
      - section: Internals
        contents:
          - section: The model and its settings
            contents: [embedding/*.ipynb]
          - section: The engine
            contents: [embedding/engine/*.ipynb]
          - section: Readers
            contents: [corpus/readers/*.ipynb, corpus/*.ipynb]
          - section: Commands
            contents: [cli/*.ipynb]
          - section: Files and errors
            contents: [core/*.ipynb]
