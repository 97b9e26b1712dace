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
    contents:
      - text: Home
        href: index.ipynb
      - tutorials/00_tour.ipynb
      - section: 1. DRCoVe
        contents:
          - corpus/0[0-2]_*.ipynb
          - embedding/*.ipynb
      - section: 2. Terms
        contents: corpus/0[3-7]_*.ipynb
      - section: 3. Triplets
        contents:
          - corpus/08_parses.ipynb
          - knowledge/*.ipynb
      - section: 4. MV-RNN
        contents: compose/*.ipynb
      - auto: tutorials/[1-9]*.ipynb
      - section: Results
        contents: experiments/*.ipynb
      - section: Reference
        contents: reference/*.ipynb
      - section: "Appendix A: using vectors"
        contents:
          - vectors/*.ipynb
          - report/*.ipynb
      - section: "Appendix B: judging vectors"
        contents: evaluation/*.ipynb
      - section: "Appendix C: readers"
        contents:
          - corpus/09_*.ipynb
          - corpus/[12]*.ipynb
      - section: "Appendix D: the engine"
        contents: embedding/engine/*.ipynb
      - section: "Appendix E: commands"
        contents: cli/*.ipynb
      - section: "Appendix F: plumbing"
        contents: core/*.ipynb
