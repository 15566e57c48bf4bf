# The site's configuration. nbdev finds it through the link nbs/_quarto.yml; build with `make docs`.
project:
  type: website
  output-dir: _docs

format:
  html:
    toc: true
    css: site.css
    grid: {body-width: 1100px, margin-width: 200px}
    html-math-method: mathml  # so that the pages need no network

website:
  title: lt_sdk
  search: true
  page-navigation: true
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - {text: Home, href: index.ipynb}
      - concepts.ipynb
      - {section: Tutorials, contents: tutorials/*}
      - section: The stages
        contents:
          - {section: Settings, contents: settings/*}
          - {section: Devices, contents: devices/*}
          - {section: Cores, contents: cores/*}
          - {section: The system, contents: system/*}
          - {section: Graphs, contents: ir/*}
          - {section: Import, contents: frontends/*.ipynb}
          - {section: From ONNX, contents: frontends/onnx/*}
          - {section: From PyTorch, contents: frontends/torch/*}
          - {section: From TensorFlow, contents: frontends/tensorflow/*}
          - {section: Operators, contents: ops/*}
          - {section: Transforms, contents: transforms/*}
          - {section: FINN networks, contents: finn/*}
          - {section: Calibration, contents: calibration/*}
          - {section: The compiler, contents: compiler/*}
          - {section: Programs, contents: isa/*}
          - {section: Functional simulation, contents: funcsim/*}
          - {section: Performance simulation, contents: perfsim/*}
          - {section: The runtime, contents: runtime/*}
          - {section: Back to the frameworks, contents: exporters/*}
          - {section: The pipeline, contents: pipeline/*}
          - {section: Studies, contents: studies/*}
          - {section: The PyTorch twin, contents: twin/*}
          - {section: Sweeps, contents: sweeps/*}
          - {section: Visuals, contents: visuals/*}
          - {section: The command line, contents: cli/*}
      - section: Underneath
        contents:
          - {section: Example models, contents: zoo/*}
          - {section: Data, contents: data/*}
          - {section: Schemas, contents: proto/*}
          - {section: Errors, contents: errors/*}
      - section: Reference
        contents:
          - reference/07_configuration.ipynb
          - {text: Models and supported operators, href: reference/06_models.ipynb}
          - reference/00_machine_model.ipynb
          - reference/00_photonic_model.ipynb
          - reference/00_system_model.ipynb
          - reference/03_formats_and_limits.ipynb
          - reference/05___init__.ipynb
          - reference/01_validation.ipynb
          - reference/02_benchmarks.ipynb
      - reference/04_contributing.ipynb
