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
    # scripts/build_site.py expands the patterns. A notebook goes to the first one that it matches.
    contents:
      - text: Home
        href: index.ipynb
      - tutorials/*_tour.ipynb
      - section: 1. DRCoVe, as published
        contents:
          - corpus/*_documents.ipynb
          - corpus/*_tokens.ipynb
          - corpus/*_vocabulary.ipynb
          - embedding/0*.ipynb
          - embedding/paper/*.ipynb
      - section: 2. MV-RNN
        contents: [compose/*.ipynb]
      - section: 3. Text, terms and concepts
        contents: [corpus/0*.ipynb, corpus/*_parses.ipynb, concepts/*.ipynb]
      - section: 4. Triplets
        contents: [knowledge/*.ipynb]
      - section: 5. Our default
        contents: [embedding/default/*.ipynb, embedding/*.ipynb]
      - section: 6. Using vectors
        contents: [vectors/*.ipynb, queries/*.ipynb, report/*.ipynb]
      - section: 7. Classifying relations
        contents: [relations/*.ipynb]
      - section: Tutorials
        contents: [tutorials/*.ipynb]
      - section: Results
        contents: [experiments/*.ipynb]
      - section: Reference
        contents: [reference/*.ipynb]
      - section: "Appendix A: the engine"
        contents: [embedding/engine/*.ipynb]
      - section: "Appendix B: judging vectors"
        contents: [evaluation/*.ipynb]
      - section: "Appendix C: readers"
        contents: [corpus/readers/*.ipynb, corpus/*.ipynb]
      - section: "Appendix D: commands"
        contents: [cli/*.ipynb]
      - section: "Appendix E: plumbing"
        contents: [core/*.ipynb]
