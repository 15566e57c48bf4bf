# The site's configuration. nbdev finds it through the link nbs/_quarto.yml; build with `make docs`.
project:
  type: website
  output-dir: _docs

format:
  html:
    toc: true
    css: site.css
    include-after-body: search.html
    grid: {body-width: 1100px, margin-width: 200px}
    html-math-method: mathml  # so that the pages need no network

website:
  title: lt_sdk
  search: true
  bread-crumbs: false
  sidebar:
    style: floating
    contents:  # tools/sidebar.py draws this
      - {text: Home, href: index.ipynb}
      - section: The guide
        contents: guide/*
      - section: The reference
        contents:
          - reference/05___init__.ipynb
          - section: Functions and classes
            contents: api/*  # tools/api_pages.py makes a page for each name
          - reference/06_models.ipynb
          - reference/08_torch_model.ipynb
          - reference/09_torch_twin.ipynb
          - reference/13_language_models.ipynb
          - reference/12_finn_networks.ipynb
          - reference/10_extending.ipynb
          - reference/11_choosing_widths.ipynb
          - reference/07_configuration.ipynb
          - reference/03_formats_and_limits.ipynb
          - reference/00_machine_model.ipynb
          - reference/00_photonic_model.ipynb
          - reference/00_system_model.ipynb
          - reference/01_validation.ipynb
          - reference/02_benchmarks.ipynb
      - section: The stages
        contents:
          - reference/04_contributing.ipynb
          - {section: Example models, contents: zoo/*}
          - {section: Import, contents: frontends/*.ipynb}
          - {section: From ONNX, contents: frontends/onnx/*}
          - {section: From PyTorch, contents: frontends/torch/*}
          - {section: From TensorFlow, contents: frontends/tensorflow/*}
          - {section: From FINN and QONNX, contents: finn/*}
          - {section: The graph, contents: ir/*}
          - {section: Operators, contents: ops/*}
          - {section: Transforms, contents: transforms/*}
          - {section: Calibration, contents: calibration/*}
          - {section: The compiler, contents: compiler/*}
          - {section: Programs, contents: isa/*}
          - {section: Devices, contents: devices/*}
          - {section: Cores, contents: cores/*}
          - {section: The system, contents: system/*}
          - {section: Functional simulation, contents: funcsim/*}
          - {section: Performance simulation, contents: perfsim/*}
          - {section: The runtime, contents: runtime/*}
          - {section: Back to the frameworks, contents: exporters/*}
          - {section: The pipeline, contents: pipeline/*}
          - {section: Studies, contents: studies/*}
          - {section: The PyTorch twin, contents: twin/*}
          - {section: Sweeps, contents: sweeps/*}
          - {section: Running language models, contents: language/*}
          - {section: Visuals, contents: visuals/*}
          - {section: The command line, contents: cli/*}
          - {section: Data, contents: data/*}
          - {section: Settings, contents: settings/*}
          - {section: Schemas, contents: proto/*}
          - {section: Errors, contents: errors/*}
