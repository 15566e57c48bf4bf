from lt_sdk.proto import common_pb2 as _common_pb2
from lt_sdk.proto import hw_spec_pb2 as _hw_spec_pb2
from lt_sdk.proto import sim_params_pb2 as _sim_params_pb2
from lt_sdk.proto import sw_config_pb2 as _sw_config_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LGF(_message.Message):
    __slots__ = ("nodes", "input_edges", "output_edges", "output_node_names", "meta_graph_info", "imported", "model", "format", "format_version")
    NODES_FIELD_NUMBER: _ClassVar[int]
    INPUT_EDGES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_EDGES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_NODE_NAMES_FIELD_NUMBER: _ClassVar[int]
    META_GRAPH_INFO_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    nodes: _containers.RepeatedCompositeFieldContainer[LNF]
    input_edges: _containers.RepeatedCompositeFieldContainer[_common_pb2.EdgeInfo]
    output_edges: _containers.RepeatedCompositeFieldContainer[_common_pb2.EdgeInfo]
    output_node_names: _containers.RepeatedScalarFieldContainer[str]
    meta_graph_info: MetaGraphInfo
    imported: LGF
    model: LGF
    format: str
    format_version: int
    def __init__(self, nodes: _Optional[_Iterable[_Union[LNF, _Mapping]]] = ..., input_edges: _Optional[_Iterable[_Union[_common_pb2.EdgeInfo, _Mapping]]] = ..., output_edges: _Optional[_Iterable[_Union[_common_pb2.EdgeInfo, _Mapping]]] = ..., output_node_names: _Optional[_Iterable[str]] = ..., meta_graph_info: _Optional[_Union[MetaGraphInfo, _Mapping]] = ..., imported: _Optional[_Union[LGF, _Mapping]] = ..., model: _Optional[_Union[LGF, _Mapping]] = ..., format: _Optional[str] = ..., format_version: _Optional[int] = ...) -> None: ...

class LNF(_message.Message):
    __slots__ = ("name", "inputs", "outputs", "supported", "op_type", "attributes", "original", "reason", "origins", "quantization", "constant")
    class AttributesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Attribute
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Attribute, _Mapping]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    SUPPORTED_FIELD_NUMBER: _ClassVar[int]
    OP_TYPE_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    ORIGINAL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    QUANTIZATION_FIELD_NUMBER: _ClassVar[int]
    CONSTANT_FIELD_NUMBER: _ClassVar[int]
    name: str
    inputs: _containers.RepeatedCompositeFieldContainer[_common_pb2.EdgeInfo]
    outputs: _containers.RepeatedCompositeFieldContainer[_common_pb2.EdgeInfo]
    supported: bool
    op_type: str
    attributes: _containers.MessageMap[str, Attribute]
    original: bytes
    reason: str
    origins: _containers.RepeatedScalarFieldContainer[str]
    quantization: Quantization
    constant: _common_pb2.NamedTensor
    def __init__(self, name: _Optional[str] = ..., inputs: _Optional[_Iterable[_Union[_common_pb2.EdgeInfo, _Mapping]]] = ..., outputs: _Optional[_Iterable[_Union[_common_pb2.EdgeInfo, _Mapping]]] = ..., supported: _Optional[bool] = ..., op_type: _Optional[str] = ..., attributes: _Optional[_Mapping[str, Attribute]] = ..., original: _Optional[bytes] = ..., reason: _Optional[str] = ..., origins: _Optional[_Iterable[str]] = ..., quantization: _Optional[_Union[Quantization, _Mapping]] = ..., constant: _Optional[_Union[_common_pb2.NamedTensor, _Mapping]] = ...) -> None: ...

class Attribute(_message.Message):
    __slots__ = ("integer", "text", "integers", "reals")
    class Integers(_message.Message):
        __slots__ = ("values",)
        VALUES_FIELD_NUMBER: _ClassVar[int]
        values: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, values: _Optional[_Iterable[int]] = ...) -> None: ...
    class Reals(_message.Message):
        __slots__ = ("values",)
        VALUES_FIELD_NUMBER: _ClassVar[int]
        values: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    INTEGERS_FIELD_NUMBER: _ClassVar[int]
    REALS_FIELD_NUMBER: _ClassVar[int]
    integer: int
    text: str
    integers: Attribute.Integers
    reals: Attribute.Reals
    def __init__(self, integer: _Optional[int] = ..., text: _Optional[str] = ..., integers: _Optional[_Union[Attribute.Integers, _Mapping]] = ..., reals: _Optional[_Union[Attribute.Reals, _Mapping]] = ...) -> None: ...

class Quantization(_message.Message):
    __slots__ = ("input_scale", "zero_point", "weight_codes", "weight_scales", "adc_steps", "carried_bits", "input_bits", "weight_bits", "output_bits", "dynamic", "clipping_rate", "adc_clipping_rate", "correction", "input_rms", "preparation")
    INPUT_SCALE_FIELD_NUMBER: _ClassVar[int]
    ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_CODES_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_SCALES_FIELD_NUMBER: _ClassVar[int]
    ADC_STEPS_FIELD_NUMBER: _ClassVar[int]
    CARRIED_BITS_FIELD_NUMBER: _ClassVar[int]
    INPUT_BITS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_BITS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_BITS_FIELD_NUMBER: _ClassVar[int]
    DYNAMIC_FIELD_NUMBER: _ClassVar[int]
    CLIPPING_RATE_FIELD_NUMBER: _ClassVar[int]
    ADC_CLIPPING_RATE_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_FIELD_NUMBER: _ClassVar[int]
    INPUT_RMS_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    input_scale: float
    zero_point: int
    weight_codes: _common_pb2.NamedTensor
    weight_scales: _common_pb2.NamedTensor
    adc_steps: _common_pb2.NamedTensor
    carried_bits: int
    input_bits: int
    weight_bits: int
    output_bits: int
    dynamic: bool
    clipping_rate: float
    adc_clipping_rate: float
    correction: _common_pb2.NamedTensor
    input_rms: float
    preparation: str
    def __init__(self, input_scale: _Optional[float] = ..., zero_point: _Optional[int] = ..., weight_codes: _Optional[_Union[_common_pb2.NamedTensor, _Mapping]] = ..., weight_scales: _Optional[_Union[_common_pb2.NamedTensor, _Mapping]] = ..., adc_steps: _Optional[_Union[_common_pb2.NamedTensor, _Mapping]] = ..., carried_bits: _Optional[int] = ..., input_bits: _Optional[int] = ..., weight_bits: _Optional[int] = ..., output_bits: _Optional[int] = ..., dynamic: _Optional[bool] = ..., clipping_rate: _Optional[float] = ..., adc_clipping_rate: _Optional[float] = ..., correction: _Optional[_Union[_common_pb2.NamedTensor, _Mapping]] = ..., input_rms: _Optional[float] = ..., preparation: _Optional[str] = ...) -> None: ...

class MetaGraphInfo(_message.Message):
    __slots__ = ("framework", "source", "origins", "hardware", "warnings", "samples_interact", "software", "sim_params", "held", "repeats", "idle_weights")
    class Origin(_message.Message):
        __slots__ = ("name", "op_type")
        NAME_FIELD_NUMBER: _ClassVar[int]
        OP_TYPE_FIELD_NUMBER: _ClassVar[int]
        name: str
        op_type: str
        def __init__(self, name: _Optional[str] = ..., op_type: _Optional[str] = ...) -> None: ...
    class Repeat(_message.Message):
        __slots__ = ("block", "count")
        BLOCK_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        block: str
        count: int
        def __init__(self, block: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...
    FRAMEWORK_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    HARDWARE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_INTERACT_FIELD_NUMBER: _ClassVar[int]
    SOFTWARE_FIELD_NUMBER: _ClassVar[int]
    SIM_PARAMS_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    REPEATS_FIELD_NUMBER: _ClassVar[int]
    IDLE_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    framework: str
    source: bytes
    origins: _containers.RepeatedCompositeFieldContainer[MetaGraphInfo.Origin]
    hardware: _hw_spec_pb2.HardwareSpecs
    warnings: _containers.RepeatedScalarFieldContainer[str]
    samples_interact: bool
    software: _sw_config_pb2.SoftwareConfig
    sim_params: _sim_params_pb2.SimulationParams
    held: _containers.RepeatedScalarFieldContainer[str]
    repeats: _containers.RepeatedCompositeFieldContainer[MetaGraphInfo.Repeat]
    idle_weights: int
    def __init__(self, framework: _Optional[str] = ..., source: _Optional[bytes] = ..., origins: _Optional[_Iterable[_Union[MetaGraphInfo.Origin, _Mapping]]] = ..., hardware: _Optional[_Union[_hw_spec_pb2.HardwareSpecs, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., samples_interact: _Optional[bool] = ..., software: _Optional[_Union[_sw_config_pb2.SoftwareConfig, _Mapping]] = ..., sim_params: _Optional[_Union[_sim_params_pb2.SimulationParams, _Mapping]] = ..., held: _Optional[_Iterable[str]] = ..., repeats: _Optional[_Iterable[_Union[MetaGraphInfo.Repeat, _Mapping]]] = ..., idle_weights: _Optional[int] = ...) -> None: ...
