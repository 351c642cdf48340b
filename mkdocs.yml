site_name: nashfleet
site_description: Robot teams decide who does which task and who watches where
strict: true
exclude_docs: "*.py"
validation:
  omitted_files: warn
  anchors: warn
theme:
  name: material
  font: false  # so that the pages fetch nothing
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
hooks: [docs/reference.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            separate_signature: true
nav:
  - index.md
  - start.md
  - How to:
      - assign-tasks.md
      - patrol-a-map.md
      - sizing.md
      - choosing.md
      - sweeps.md
      - reports.md
      - own-parts.md
      - fleet.md
      - ros2.md
      - gpu.md
      - pettingzoo.md
  - Games:
      - allocation.md
      - patrol.md
      - maps.md
      - tables.md
      - decpomdp.md
  - Learners:
      - allocation-learners.md
      - learners.md
      - patrol-default.md
      - patrol-learners.md
      - experiments.md
  - Reference:
      - scenarios.md
      - python.md
      - reference.md
      - limits.md
      - benchmarks.md
      - architecture.md
