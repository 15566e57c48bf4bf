"""What import-linter's layers don't say of the library's shape."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_in_a_circle():
    graph = grimp.build_graph("lt_sdk", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, with the circle
    assert order.index("lt_sdk.errors") < order.index("lt_sdk.ir.graph") < order.index("lt_sdk")
