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
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[_common_pb2.NamedTensor]
    def __init__(self, results: _Optional[_Iterable[_Union[_common_pb2.NamedTensor, _Mapping]]] = ...) -> None: ...

class InstructionStats(_message.Message):
    __slots__ = ("pc", "start_clk", "duration_clks", "unit_name", "opcode", "layer", "subgraph")
    PC_FIELD_NUMBER: _ClassVar[int]
    START_CLK_FIELD_NUMBER: _ClassVar[int]
    DURATION_CLKS_FIELD_NUMBER: _ClassVar[int]
    UNIT_NAME_FIELD_NUMBER: _ClassVar[int]
    OPCODE_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    SUBGRAPH_FIELD_NUMBER: _ClassVar[int]
    pc: int
    start_clk: int
    duration_clks: int
    unit_name: str
    opcode: str
    layer: str
    subgraph: int
    def __init__(self, pc: _Optional[int] = ..., start_clk: _Optional[int] = ..., duration_clks: _Optional[int] = ..., unit_name: _Optional[str] = ..., opcode: _Optional[str] = ..., layer: _Optional[str] = ..., subgraph: _Optional[int] = ...) -> None: ...

class ExecutionStats(_message.Message):
    __slots__ = ("instructions", "total_clocks", "latency_clocks", "energy_pj", "energy_by_component_pj", "clock_ghz")
    class EnergyByComponentPjEntry(_message.Message):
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
    instructions: _containers.RepeatedCompositeFieldContainer[InstructionStats]
    total_clocks: int
    latency_clocks: int
    energy_pj: float
    energy_by_component_pj: _containers.ScalarMap[str, float]
    clock_ghz: float
    def __init__(self, instructions: _Optional[_Iterable[_Union[InstructionStats, _Mapping]]] = ..., total_clocks: _Optional[int] = ..., latency_clocks: _Optional[int] = ..., energy_pj: _Optional[float] = ..., energy_by_component_pj: _Optional[_Mapping[str, float]] = ..., clock_ghz: _Optional[float] = ...) -> None: ...
