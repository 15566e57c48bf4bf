# The site's configuration. nbdev finds it through the link nbs/_quarto.yml; build with `make docs`.
project:
  type: website
  output-dir: _docs

format:
  html:
    toc: true
    grid: {body-width: 1000px}
    html-math-method: mathml  # so that the pages need no network

website:
  title: lt_sdk
  search: true
  page-navigation: true
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - index.ipynb
      - {section: Reference, contents: reference/*}
      - {section: Evaluating, contents: analysis/*}
      - {section: The pipeline, contents: pipeline/*}
      - {section: The chip, contents: hardware/*}
      - {section: Graphs, contents: ir/*}
      - {section: Operators, contents: ops/*}
      - {section: Frameworks, contents: frontends/*}
      - {section: Transforms, contents: transforms/*}
      - {section: Calibration, contents: calibration/*}
      - {section: Instructions, contents: isa/*}
      - {section: The compiler, contents: compiler/*}
      - {section: Functional simulation, contents: funcsim/*}
      - {section: Performance simulation, contents: perfsim/*}
      - {section: The runtime, contents: runtime/*}
      - {section: Traces, contents: visuals/*}
      - {section: The command line, contents: cli/*}
      - {section: Example models, contents: zoo/*}
      - {section: Data, contents: data/*}
      - {section: Files, contents: storage/*}
      - {section: Schemas, contents: proto/*}
      - {section: Errors, contents: errors/*}
