from lt_sdk.proto import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class InferenceInput(_message.Message):
    __slots__ = ("inputs",)
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedCompositeFieldContainer[_common_pb2.NamedTensor]
    def __init__(self, inputs: _Optional[_Iterable[_Union[_common_pb2.NamedTensor, _Mapping]]] = ...) -> None: ...

class InferenceOutput(_message.Message):
    __slots__ = ("results", "checksums", "histograms")
    class Checksum(_message.Message):
        __slots__ = ("program", "pc", "opcode", "layer", "checksum")
        PROGRAM_FIELD_NUMBER: _ClassVar[int]
        PC_FIELD_NUMBER: _ClassVar[int]
        OPCODE_FIELD_NUMBER: _ClassVar[int]
        LAYER_FIELD_NUMBER: _ClassVar[int]
        CHECKSUM_FIELD_NUMBER: _ClassVar[int]
        program: int
        pc: int
        opcode: str
        layer: str
        checksum: str
        def __init__(self, program: _Optional[int] = ..., pc: _Optional[int] = ..., opcode: _Optional[str] = ..., layer: _Optional[str] = ..., checksum: _Optional[str] = ...) -> None: ...
    class Histogram(_message.Message):
        __slots__ = ("counts", "span", "peak", "has_negative", "seen", "not_finite", "negative_counts")
        COUNTS_FIELD_NUMBER: _ClassVar[int]
        SPAN_FIELD_NUMBER: _ClassVar[int]
        PEAK_FIELD_NUMBER: _ClassVar[int]
        HAS_NEGATIVE_FIELD_NUMBER: _ClassVar[int]
        SEEN_FIELD_NUMBER: _ClassVar[int]
        NOT_FINITE_FIELD_NUMBER: _ClassVar[int]
        NEGATIVE_COUNTS_FIELD_NUMBER: _ClassVar[int]
        counts: _containers.RepeatedScalarFieldContainer[int]
        span: float
        peak: float
        has_negative: bool
        seen: int
        not_finite: int
        negative_counts: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, counts: _Optional[_Iterable[int]] = ..., span: _Optional[float] = ..., peak: _Optional[float] = ..., has_negative: _Optional[bool] = ..., seen: _Optional[int] = ..., not_finite: _Optional[int] = ..., negative_counts: _Optional[_Iterable[int]] = ...) -> None: ...
    class HistogramsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: InferenceOutput.Histogram
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[InferenceOutput.Histogram, _Mapping]] = ...) -> None: ...
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    CHECKSUMS_FIELD_NUMBER: _ClassVar[int]
    HISTOGRAMS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[_common_pb2.NamedTensor]
    checksums: _containers.RepeatedCompositeFieldContainer[InferenceOutput.Checksum]
    histograms: _containers.MessageMap[str, InferenceOutput.Histogram]
    def __init__(self, results: _Optional[_Iterable[_Union[_common_pb2.NamedTensor, _Mapping]]] = ..., checksums: _Optional[_Iterable[_Union[InferenceOutput.Checksum, _Mapping]]] = ..., histograms: _Optional[_Mapping[str, InferenceOutput.Histogram]] = ...) -> None: ...

class InstructionStats(_message.Message):
    __slots__ = ("pc", "start_clk", "duration_clks", "unit_name", "opcode", "layer", "subgraph", "dependencies", "cores")
    PC_FIELD_NUMBER: _ClassVar[int]
    START_CLK_FIELD_NUMBER: _ClassVar[int]
    DURATION_CLKS_FIELD_NUMBER: _ClassVar[int]
    UNIT_NAME_FIELD_NUMBER: _ClassVar[int]
    OPCODE_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    SUBGRAPH_FIELD_NUMBER: _ClassVar[int]
    DEPENDENCIES_FIELD_NUMBER: _ClassVar[int]
    CORES_FIELD_NUMBER: _ClassVar[int]
    pc: int
    start_clk: int
    duration_clks: int
    unit_name: str
    opcode: str
    layer: str
    subgraph: int
    dependencies: _containers.RepeatedScalarFieldContainer[int]
    cores: int
    def __init__(self, pc: _Optional[int] = ..., start_clk: _Optional[int] = ..., duration_clks: _Optional[int] = ..., unit_name: _Optional[str] = ..., opcode: _Optional[str] = ..., layer: _Optional[str] = ..., subgraph: _Optional[int] = ..., dependencies: _Optional[_Iterable[int]] = ..., cores: _Optional[int] = ...) -> None: ...

class BufferStats(_message.Message):
    __slots__ = ("address", "rows", "start_clk", "end_clk", "layer", "subgraph")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    START_CLK_FIELD_NUMBER: _ClassVar[int]
    END_CLK_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    SUBGRAPH_FIELD_NUMBER: _ClassVar[int]
    address: int
    rows: int
    start_clk: int
    end_clk: int
    layer: str
    subgraph: int
    def __init__(self, address: _Optional[int] = ..., rows: _Optional[int] = ..., start_clk: _Optional[int] = ..., end_clk: _Optional[int] = ..., layer: _Optional[str] = ..., subgraph: _Optional[int] = ...) -> None: ...

class LayerStats(_message.Message):
    __slots__ = ("name", "total_clocks", "latency_clocks", "energy_pj", "energy_by_component_pj", "array_clocks", "wait_clocks", "macs", "traffic_bytes", "peak_umem_bytes", "array_utilization", "mac_utilization", "dram_bytes", "dram_clocks", "bound", "host_macs")
    class EnergyByComponentPjEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class WaitClocksEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class TrafficBytesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    TOTAL_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    LATENCY_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    ENERGY_PJ_FIELD_NUMBER: _ClassVar[int]
    ENERGY_BY_COMPONENT_PJ_FIELD_NUMBER: _ClassVar[int]
    ARRAY_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    WAIT_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    MACS_FIELD_NUMBER: _ClassVar[int]
    TRAFFIC_BYTES_FIELD_NUMBER: _ClassVar[int]
    PEAK_UMEM_BYTES_FIELD_NUMBER: _ClassVar[int]
    ARRAY_UTILIZATION_FIELD_NUMBER: _ClassVar[int]
    MAC_UTILIZATION_FIELD_NUMBER: _ClassVar[int]
    DRAM_BYTES_FIELD_NUMBER: _ClassVar[int]
    DRAM_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    BOUND_FIELD_NUMBER: _ClassVar[int]
    HOST_MACS_FIELD_NUMBER: _ClassVar[int]
    name: str
    total_clocks: int
    latency_clocks: int
    energy_pj: float
    energy_by_component_pj: _containers.ScalarMap[str, float]
    array_clocks: int
    wait_clocks: _containers.ScalarMap[str, int]
    macs: int
    traffic_bytes: _containers.ScalarMap[str, int]
    peak_umem_bytes: int
    array_utilization: float
    mac_utilization: float
    dram_bytes: int
    dram_clocks: int
    bound: str
    host_macs: int
    def __init__(self, name: _Optional[str] = ..., total_clocks: _Optional[int] = ..., latency_clocks: _Optional[int] = ..., energy_pj: _Optional[float] = ..., energy_by_component_pj: _Optional[_Mapping[str, float]] = ..., array_clocks: _Optional[int] = ..., wait_clocks: _Optional[_Mapping[str, int]] = ..., macs: _Optional[int] = ..., traffic_bytes: _Optional[_Mapping[str, int]] = ..., peak_umem_bytes: _Optional[int] = ..., array_utilization: _Optional[float] = ..., mac_utilization: _Optional[float] = ..., dram_bytes: _Optional[int] = ..., dram_clocks: _Optional[int] = ..., bound: _Optional[str] = ..., host_macs: _Optional[int] = ...) -> None: ...

class ExecutionStats(_message.Message):
    __slots__ = ("instructions", "total_clocks", "latency_clocks", "energy_pj", "energy_by_component_pj", "clock_ghz", "array_clocks", "wait_clocks", "macs", "traffic_bytes", "peak_umem_bytes", "array_utilization", "mac_utilization", "samples", "inferences_per_second", "tops", "tops_per_watt", "caveats", "layers", "buffers", "umem_rows", "row_bytes", "host_macs", "uncounted_nodes", "dram_bytes", "dram_clocks", "bound", "host_nodes", "peak_tops", "gb_per_s", "num_cores", "num_chips", "area_mm2", "lifetime_inferences")
    class EnergyByComponentPjEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class WaitClocksEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class TrafficBytesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class GbPerSEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    LATENCY_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    ENERGY_PJ_FIELD_NUMBER: _ClassVar[int]
    ENERGY_BY_COMPONENT_PJ_FIELD_NUMBER: _ClassVar[int]
    CLOCK_GHZ_FIELD_NUMBER: _ClassVar[int]
    ARRAY_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    WAIT_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    MACS_FIELD_NUMBER: _ClassVar[int]
    TRAFFIC_BYTES_FIELD_NUMBER: _ClassVar[int]
    PEAK_UMEM_BYTES_FIELD_NUMBER: _ClassVar[int]
    ARRAY_UTILIZATION_FIELD_NUMBER: _ClassVar[int]
    MAC_UTILIZATION_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    INFERENCES_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    TOPS_FIELD_NUMBER: _ClassVar[int]
    TOPS_PER_WATT_FIELD_NUMBER: _ClassVar[int]
    CAVEATS_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    BUFFERS_FIELD_NUMBER: _ClassVar[int]
    UMEM_ROWS_FIELD_NUMBER: _ClassVar[int]
    ROW_BYTES_FIELD_NUMBER: _ClassVar[int]
    HOST_MACS_FIELD_NUMBER: _ClassVar[int]
    UNCOUNTED_NODES_FIELD_NUMBER: _ClassVar[int]
    DRAM_BYTES_FIELD_NUMBER: _ClassVar[int]
    DRAM_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    BOUND_FIELD_NUMBER: _ClassVar[int]
    HOST_NODES_FIELD_NUMBER: _ClassVar[int]
    PEAK_TOPS_FIELD_NUMBER: _ClassVar[int]
    GB_PER_S_FIELD_NUMBER: _ClassVar[int]
    NUM_CORES_FIELD_NUMBER: _ClassVar[int]
    NUM_CHIPS_FIELD_NUMBER: _ClassVar[int]
    AREA_MM2_FIELD_NUMBER: _ClassVar[int]
    LIFETIME_INFERENCES_FIELD_NUMBER: _ClassVar[int]
    instructions: _containers.RepeatedCompositeFieldContainer[InstructionStats]
    total_clocks: int
    latency_clocks: int
    energy_pj: float
    energy_by_component_pj: _containers.ScalarMap[str, float]
    clock_ghz: float
    array_clocks: int
    wait_clocks: _containers.ScalarMap[str, int]
    macs: int
    traffic_bytes: _containers.ScalarMap[str, int]
    peak_umem_bytes: int
    array_utilization: float
    mac_utilization: float
    samples: int
    inferences_per_second: float
    tops: float
    tops_per_watt: float
    caveats: _containers.RepeatedScalarFieldContainer[str]
    layers: _containers.RepeatedCompositeFieldContainer[LayerStats]
    buffers: _containers.RepeatedCompositeFieldContainer[BufferStats]
    umem_rows: int
    row_bytes: int
    host_macs: int
    uncounted_nodes: _containers.RepeatedScalarFieldContainer[str]
    dram_bytes: int
    dram_clocks: int
    bound: str
    host_nodes: _containers.RepeatedCompositeFieldContainer[InstructionStats]
    peak_tops: float
    gb_per_s: _containers.ScalarMap[str, float]
    num_cores: int
    num_chips: int
    area_mm2: float
    lifetime_inferences: float
    def __init__(self, instructions: _Optional[_Iterable[_Union[InstructionStats, _Mapping]]] = ..., total_clocks: _Optional[int] = ..., latency_clocks: _Optional[int] = ..., energy_pj: _Optional[float] = ..., energy_by_component_pj: _Optional[_Mapping[str, float]] = ..., clock_ghz: _Optional[float] = ..., array_clocks: _Optional[int] = ..., wait_clocks: _Optional[_Mapping[str, int]] = ..., macs: _Optional[int] = ..., traffic_bytes: _Optional[_Mapping[str, int]] = ..., peak_umem_bytes: _Optional[int] = ..., array_utilization: _Optional[float] = ..., mac_utilization: _Optional[float] = ..., samples: _Optional[int] = ..., inferences_per_second: _Optional[float] = ..., tops: _Optional[float] = ..., tops_per_watt: _Optional[float] = ..., caveats: _Optional[_Iterable[str]] = ..., layers: _Optional[_Iterable[_Union[LayerStats, _Mapping]]] = ..., buffers: _Optional[_Iterable[_Union[BufferStats, _Mapping]]] = ..., umem_rows: _Optional[int] = ..., row_bytes: _Optional[int] = ..., host_macs: _Optional[int] = ..., uncounted_nodes: _Optional[_Iterable[str]] = ..., dram_bytes: _Optional[int] = ..., dram_clocks: _Optional[int] = ..., bound: _Optional[str] = ..., host_nodes: _Optional[_Iterable[_Union[InstructionStats, _Mapping]]] = ..., peak_tops: _Optional[float] = ..., gb_per_s: _Optional[_Mapping[str, float]] = ..., num_cores: _Optional[int] = ..., num_chips: _Optional[int] = ..., area_mm2: _Optional[float] = ..., lifetime_inferences: _Optional[float] = ...) -> None: ...
