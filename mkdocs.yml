site_name: Andrey
site_description: Causal discovery, from a table of observations to a causal graph
site_dir: build/site
strict: true
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  *.sh
  __pycache__/
theme:
  name: readthedocs
  # Its highlighter is fetched from elsewhere, and the site should need no network.
  highlightjs: false
extra_css: [site.css]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start:
      - index.md
      - tutorial.md
      - graphs.md
      - glossary.md
      - migrating.md
  - Finding a graph:
      - data.md
      - default.md
      - methods.md
      - categorical.md
      - lingam.md
      - series.md
      - experiments.md
      - pairs.md
  - Using a graph:
      - analysis.md
      - report.md
  - Benchmarking:
      - benchmarks.md
      - speed.md
      - calibration.md
      - harness.md
      - study.md
  - Reference:
      - python.md
      - metadata.md
      - commands.md
      - formats.md
      - architecture.md
      - CHANGELOG.md
      - andrey/datasets/published/CREDITS.md
