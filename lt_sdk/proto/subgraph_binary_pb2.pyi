from lt_sdk.proto import common_pb2 as _common_pb2
from lt_sdk.proto import hw_spec_pb2 as _hw_spec_pb2
from lt_sdk.proto import sim_params_pb2 as _sim_params_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class OPUBinary(_message.Message):
    __slots__ = ("instr",)
    INSTR_FIELD_NUMBER: _ClassVar[int]
    instr: _containers.RepeatedCompositeFieldContainer[OPUInstruction]
    def __init__(self, instr: _Optional[_Iterable[_Union[OPUInstruction, _Mapping]]] = ...) -> None: ...

class Operand(_message.Message):
    __slots__ = ("memory", "address", "shape", "type", "precision")
    class Memory(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        UMEM: _ClassVar[Operand.Memory]
        HOSTMEM: _ClassVar[Operand.Memory]
        TMEM: _ClassVar[Operand.Memory]
    UMEM: Operand.Memory
    HOSTMEM: Operand.Memory
    TMEM: Operand.Memory
    class Type(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        BFLOAT16: _ClassVar[Operand.Type]
        INT16: _ClassVar[Operand.Type]
        INT32: _ClassVar[Operand.Type]
    BFLOAT16: Operand.Type
    INT16: Operand.Type
    INT32: Operand.Type
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    memory: Operand.Memory
    address: int
    shape: _containers.RepeatedScalarFieldContainer[int]
    type: Operand.Type
    precision: Precision
    def __init__(self, memory: _Optional[_Union[Operand.Memory, str]] = ..., address: _Optional[int] = ..., shape: _Optional[_Iterable[int]] = ..., type: _Optional[_Union[Operand.Type, str]] = ..., precision: _Optional[_Union[Precision, _Mapping]] = ...) -> None: ...

class Precision(_message.Message):
    __slots__ = ("inputs", "weights", "outputs")
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    inputs: int
    weights: int
    outputs: int
    def __init__(self, inputs: _Optional[int] = ..., weights: _Optional[int] = ..., outputs: _Optional[int] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("start", "stop")
    START_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    start: int
    stop: int
    def __init__(self, start: _Optional[int] = ..., stop: _Optional[int] = ...) -> None: ...

class OPUInstruction(_message.Message):
    __slots__ = ("opcode", "sources", "destination", "positions", "columns", "channels", "depth", "accumulates", "stores", "window", "quantizer", "function", "integers", "reals", "steps", "dependencies", "layer", "precision", "noise_key", "cores", "place")
    class Opcode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        NOOP: _ClassVar[OPUInstruction.Opcode]
        MOVE: _ClassVar[OPUInstruction.Opcode]
        LDW: _ClassVar[OPUInstruction.Opcode]
        APW: _ClassVar[OPUInstruction.Opcode]
        MATMUL: _ClassVar[OPUInstruction.Opcode]
        CONV2D: _ClassVar[OPUInstruction.Opcode]
        DEPTHWISE: _ClassVar[OPUInstruction.Opcode]
        POOL: _ClassVar[OPUInstruction.Opcode]
        ELEMENTWISE: _ClassVar[OPUInstruction.Opcode]
        REDUCE: _ClassVar[OPUInstruction.Opcode]
        RESHAPE: _ClassVar[OPUInstruction.Opcode]
        TRANSPOSE: _ClassVar[OPUInstruction.Opcode]
        SLICE: _ClassVar[OPUInstruction.Opcode]
        PAD: _ClassVar[OPUInstruction.Opcode]
        CONCAT: _ClassVar[OPUInstruction.Opcode]
        PHASIFY: _ClassVar[OPUInstruction.Opcode]
        THRESHOLD: _ClassVar[OPUInstruction.Opcode]
        COPY: _ClassVar[OPUInstruction.Opcode]
        ALL_REDUCE: _ClassVar[OPUInstruction.Opcode]
        ALL_GATHER: _ClassVar[OPUInstruction.Opcode]
        ROTATE: _ClassVar[OPUInstruction.Opcode]
    NOOP: OPUInstruction.Opcode
    MOVE: OPUInstruction.Opcode
    LDW: OPUInstruction.Opcode
    APW: OPUInstruction.Opcode
    MATMUL: OPUInstruction.Opcode
    CONV2D: OPUInstruction.Opcode
    DEPTHWISE: OPUInstruction.Opcode
    POOL: OPUInstruction.Opcode
    ELEMENTWISE: OPUInstruction.Opcode
    REDUCE: OPUInstruction.Opcode
    RESHAPE: OPUInstruction.Opcode
    TRANSPOSE: OPUInstruction.Opcode
    SLICE: OPUInstruction.Opcode
    PAD: OPUInstruction.Opcode
    CONCAT: OPUInstruction.Opcode
    PHASIFY: OPUInstruction.Opcode
    THRESHOLD: OPUInstruction.Opcode
    COPY: OPUInstruction.Opcode
    ALL_REDUCE: OPUInstruction.Opcode
    ALL_GATHER: OPUInstruction.Opcode
    ROTATE: OPUInstruction.Opcode
    OPCODE_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    ACCUMULATES_FIELD_NUMBER: _ClassVar[int]
    STORES_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    QUANTIZER_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    INTEGERS_FIELD_NUMBER: _ClassVar[int]
    REALS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    DEPENDENCIES_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    NOISE_KEY_FIELD_NUMBER: _ClassVar[int]
    CORES_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    opcode: OPUInstruction.Opcode
    sources: _containers.RepeatedCompositeFieldContainer[Operand]
    destination: Operand
    positions: Span
    columns: Span
    channels: Span
    depth: Span
    accumulates: bool
    stores: bool
    window: WindowShape
    quantizer: InputQuantizer
    function: str
    integers: _containers.RepeatedScalarFieldContainer[int]
    reals: _containers.RepeatedScalarFieldContainer[float]
    steps: _containers.RepeatedCompositeFieldContainer[AluStep]
    dependencies: _containers.RepeatedCompositeFieldContainer[Dependency]
    layer: str
    precision: Precision
    noise_key: int
    cores: Cores
    place: Place
    def __init__(self, opcode: _Optional[_Union[OPUInstruction.Opcode, str]] = ..., sources: _Optional[_Iterable[_Union[Operand, _Mapping]]] = ..., destination: _Optional[_Union[Operand, _Mapping]] = ..., positions: _Optional[_Union[Span, _Mapping]] = ..., columns: _Optional[_Union[Span, _Mapping]] = ..., channels: _Optional[_Union[Span, _Mapping]] = ..., depth: _Optional[_Union[Span, _Mapping]] = ..., accumulates: _Optional[bool] = ..., stores: _Optional[bool] = ..., window: _Optional[_Union[WindowShape, _Mapping]] = ..., quantizer: _Optional[_Union[InputQuantizer, _Mapping]] = ..., function: _Optional[str] = ..., integers: _Optional[_Iterable[int]] = ..., reals: _Optional[_Iterable[float]] = ..., steps: _Optional[_Iterable[_Union[AluStep, _Mapping]]] = ..., dependencies: _Optional[_Iterable[_Union[Dependency, _Mapping]]] = ..., layer: _Optional[str] = ..., precision: _Optional[_Union[Precision, _Mapping]] = ..., noise_key: _Optional[int] = ..., cores: _Optional[_Union[Cores, _Mapping]] = ..., place: _Optional[_Union[Place, _Mapping]] = ...) -> None: ...

class Cores(_message.Message):
    __slots__ = ("across", "down", "positions")
    ACROSS_FIELD_NUMBER: _ClassVar[int]
    DOWN_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    across: int
    down: int
    positions: int
    def __init__(self, across: _Optional[int] = ..., down: _Optional[int] = ..., positions: _Optional[int] = ...) -> None: ...

class Place(_message.Message):
    __slots__ = ("whole", "corner", "sheet")
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    CORNER_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    whole: _containers.RepeatedScalarFieldContainer[int]
    corner: _containers.RepeatedScalarFieldContainer[int]
    sheet: int
    def __init__(self, whole: _Optional[_Iterable[int]] = ..., corner: _Optional[_Iterable[int]] = ..., sheet: _Optional[int] = ...) -> None: ...

class WindowShape(_message.Message):
    __slots__ = ("kernel", "strides", "dilations", "before", "after", "overhang")
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    STRIDES_FIELD_NUMBER: _ClassVar[int]
    DILATIONS_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    OVERHANG_FIELD_NUMBER: _ClassVar[int]
    kernel: _containers.RepeatedScalarFieldContainer[int]
    strides: _containers.RepeatedScalarFieldContainer[int]
    dilations: _containers.RepeatedScalarFieldContainer[int]
    before: _containers.RepeatedScalarFieldContainer[int]
    after: _containers.RepeatedScalarFieldContainer[int]
    overhang: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, kernel: _Optional[_Iterable[int]] = ..., strides: _Optional[_Iterable[int]] = ..., dilations: _Optional[_Iterable[int]] = ..., before: _Optional[_Iterable[int]] = ..., after: _Optional[_Iterable[int]] = ..., overhang: _Optional[_Iterable[int]] = ...) -> None: ...

class InputQuantizer(_message.Message):
    __slots__ = ("scale", "reciprocal", "zero_point", "dynamic")
    SCALE_FIELD_NUMBER: _ClassVar[int]
    RECIPROCAL_FIELD_NUMBER: _ClassVar[int]
    ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    DYNAMIC_FIELD_NUMBER: _ClassVar[int]
    scale: float
    reciprocal: float
    zero_point: int
    dynamic: bool
    def __init__(self, scale: _Optional[float] = ..., reciprocal: _Optional[float] = ..., zero_point: _Optional[int] = ..., dynamic: _Optional[bool] = ...) -> None: ...

class AluStep(_message.Message):
    __slots__ = ("function", "parameters", "operand")
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    OPERAND_FIELD_NUMBER: _ClassVar[int]
    function: str
    parameters: _containers.RepeatedScalarFieldContainer[float]
    operand: Operand
    def __init__(self, function: _Optional[str] = ..., parameters: _Optional[_Iterable[float]] = ..., operand: _Optional[_Union[Operand, _Mapping]] = ...) -> None: ...

class Dependency(_message.Message):
    __slots__ = ("pc", "pipelined")
    PC_FIELD_NUMBER: _ClassVar[int]
    PIPELINED_FIELD_NUMBER: _ClassVar[int]
    pc: int
    pipelined: bool
    def __init__(self, pc: _Optional[int] = ..., pipelined: _Optional[bool] = ...) -> None: ...

class Manifest(_message.Message):
    __slots__ = ("hardware", "inputs", "outputs", "batch_size", "samples_interact", "streamed", "tmem_constants", "host_scratch", "digits", "macs", "repeats", "sim_params", "guessed_scales")
    class Held(_message.Message):
        __slots__ = ("axes", "shape", "dealt", "parts", "copies")
        AXES_FIELD_NUMBER: _ClassVar[int]
        SHAPE_FIELD_NUMBER: _ClassVar[int]
        DEALT_FIELD_NUMBER: _ClassVar[int]
        PARTS_FIELD_NUMBER: _ClassVar[int]
        COPIES_FIELD_NUMBER: _ClassVar[int]
        axes: _containers.RepeatedScalarFieldContainer[int]
        shape: _containers.RepeatedScalarFieldContainer[int]
        dealt: int
        parts: int
        copies: int
        def __init__(self, axes: _Optional[_Iterable[int]] = ..., shape: _Optional[_Iterable[int]] = ..., dealt: _Optional[int] = ..., parts: _Optional[int] = ..., copies: _Optional[int] = ...) -> None: ...
    class Port(_message.Message):
        __slots__ = ("edge", "buffer", "held")
        EDGE_FIELD_NUMBER: _ClassVar[int]
        BUFFER_FIELD_NUMBER: _ClassVar[int]
        HELD_FIELD_NUMBER: _ClassVar[int]
        edge: _common_pb2.EdgeInfo
        buffer: Operand
        held: Manifest.Held
        def __init__(self, edge: _Optional[_Union[_common_pb2.EdgeInfo, _Mapping]] = ..., buffer: _Optional[_Union[Operand, _Mapping]] = ..., held: _Optional[_Union[Manifest.Held, _Mapping]] = ...) -> None: ...
    class DigitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class MacsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class RepeatsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    HARDWARE_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_INTERACT_FIELD_NUMBER: _ClassVar[int]
    STREAMED_FIELD_NUMBER: _ClassVar[int]
    TMEM_CONSTANTS_FIELD_NUMBER: _ClassVar[int]
    HOST_SCRATCH_FIELD_NUMBER: _ClassVar[int]
    DIGITS_FIELD_NUMBER: _ClassVar[int]
    MACS_FIELD_NUMBER: _ClassVar[int]
    REPEATS_FIELD_NUMBER: _ClassVar[int]
    SIM_PARAMS_FIELD_NUMBER: _ClassVar[int]
    GUESSED_SCALES_FIELD_NUMBER: _ClassVar[int]
    hardware: _hw_spec_pb2.HardwareSpecs
    inputs: _containers.RepeatedCompositeFieldContainer[Manifest.Port]
    outputs: _containers.RepeatedCompositeFieldContainer[Manifest.Port]
    batch_size: int
    samples_interact: bool
    streamed: Span
    tmem_constants: int
    host_scratch: int
    digits: _containers.ScalarMap[str, int]
    macs: _containers.ScalarMap[str, int]
    repeats: _containers.ScalarMap[str, int]
    sim_params: _sim_params_pb2.SimulationParams
    guessed_scales: bool
    def __init__(self, hardware: _Optional[_Union[_hw_spec_pb2.HardwareSpecs, _Mapping]] = ..., inputs: _Optional[_Iterable[_Union[Manifest.Port, _Mapping]]] = ..., outputs: _Optional[_Iterable[_Union[Manifest.Port, _Mapping]]] = ..., batch_size: _Optional[int] = ..., samples_interact: _Optional[bool] = ..., streamed: _Optional[_Union[Span, _Mapping]] = ..., tmem_constants: _Optional[int] = ..., host_scratch: _Optional[int] = ..., digits: _Optional[_Mapping[str, int]] = ..., macs: _Optional[_Mapping[str, int]] = ..., repeats: _Optional[_Mapping[str, int]] = ..., sim_params: _Optional[_Union[_sim_params_pb2.SimulationParams, _Mapping]] = ..., guessed_scales: _Optional[bool] = ...) -> None: ...
