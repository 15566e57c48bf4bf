from lt_sdk.proto import setting_pb2 as _setting_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SoftwareConfig(_message.Message):
    __slots__ = ("transforms", "host_op_types", "host_nodes", "activation_calibration", "adc_calibration", "percentile", "unsigned_activations", "num_threads_scales", "scale_granularity", "fuse_operations", "stream_weights", "disabled_optimizations", "dynamic_input_scaling", "select_tia_gains", "bias_correction", "layers", "debug_info", "sweep_info")
    class Granularity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        PER_COLUMN_PER_TILE: _ClassVar[SoftwareConfig.Granularity]
        PER_COLUMN: _ClassVar[SoftwareConfig.Granularity]
        PER_TILE: _ClassVar[SoftwareConfig.Granularity]
        SINGLE: _ClassVar[SoftwareConfig.Granularity]
    PER_COLUMN_PER_TILE: SoftwareConfig.Granularity
    PER_COLUMN: SoftwareConfig.Granularity
    PER_TILE: SoftwareConfig.Granularity
    SINGLE: SoftwareConfig.Granularity
    class LayersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: LayerSettings
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[LayerSettings, _Mapping]] = ...) -> None: ...
    TRANSFORMS_FIELD_NUMBER: _ClassVar[int]
    HOST_OP_TYPES_FIELD_NUMBER: _ClassVar[int]
    HOST_NODES_FIELD_NUMBER: _ClassVar[int]
    ACTIVATION_CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    ADC_CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    PERCENTILE_FIELD_NUMBER: _ClassVar[int]
    UNSIGNED_ACTIVATIONS_FIELD_NUMBER: _ClassVar[int]
    NUM_THREADS_SCALES_FIELD_NUMBER: _ClassVar[int]
    SCALE_GRANULARITY_FIELD_NUMBER: _ClassVar[int]
    FUSE_OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    STREAM_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    DISABLED_OPTIMIZATIONS_FIELD_NUMBER: _ClassVar[int]
    DYNAMIC_INPUT_SCALING_FIELD_NUMBER: _ClassVar[int]
    SELECT_TIA_GAINS_FIELD_NUMBER: _ClassVar[int]
    BIAS_CORRECTION_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    DEBUG_INFO_FIELD_NUMBER: _ClassVar[int]
    SWEEP_INFO_FIELD_NUMBER: _ClassVar[int]
    transforms: _containers.RepeatedScalarFieldContainer[str]
    host_op_types: _containers.RepeatedScalarFieldContainer[str]
    host_nodes: _containers.RepeatedScalarFieldContainer[str]
    activation_calibration: str
    adc_calibration: str
    percentile: float
    unsigned_activations: bool
    num_threads_scales: int
    scale_granularity: SoftwareConfig.Granularity
    fuse_operations: bool
    stream_weights: bool
    disabled_optimizations: _containers.RepeatedScalarFieldContainer[str]
    dynamic_input_scaling: bool
    select_tia_gains: bool
    bias_correction: bool
    layers: _containers.MessageMap[str, LayerSettings]
    debug_info: DebugInfo
    sweep_info: SweepInfo
    def __init__(self, transforms: _Optional[_Iterable[str]] = ..., host_op_types: _Optional[_Iterable[str]] = ..., host_nodes: _Optional[_Iterable[str]] = ..., activation_calibration: _Optional[str] = ..., adc_calibration: _Optional[str] = ..., percentile: _Optional[float] = ..., unsigned_activations: _Optional[bool] = ..., num_threads_scales: _Optional[int] = ..., scale_granularity: _Optional[_Union[SoftwareConfig.Granularity, str]] = ..., fuse_operations: _Optional[bool] = ..., stream_weights: _Optional[bool] = ..., disabled_optimizations: _Optional[_Iterable[str]] = ..., dynamic_input_scaling: _Optional[bool] = ..., select_tia_gains: _Optional[bool] = ..., bias_correction: _Optional[bool] = ..., layers: _Optional[_Mapping[str, LayerSettings]] = ..., debug_info: _Optional[_Union[DebugInfo, _Mapping]] = ..., sweep_info: _Optional[_Union[SweepInfo, _Mapping]] = ...) -> None: ...

class LayerSettings(_message.Message):
    __slots__ = ("input_precision", "weight_precision", "output_precision", "activation_calibration", "adc_calibration", "dynamic_input_scaling", "rank")
    INPUT_PRECISION_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_PRECISION_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_PRECISION_FIELD_NUMBER: _ClassVar[int]
    ACTIVATION_CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    ADC_CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    DYNAMIC_INPUT_SCALING_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    input_precision: int
    weight_precision: int
    output_precision: int
    activation_calibration: str
    adc_calibration: str
    dynamic_input_scaling: bool
    rank: int
    def __init__(self, input_precision: _Optional[int] = ..., weight_precision: _Optional[int] = ..., output_precision: _Optional[int] = ..., activation_calibration: _Optional[str] = ..., adc_calibration: _Optional[str] = ..., dynamic_input_scaling: _Optional[bool] = ..., rank: _Optional[int] = ...) -> None: ...

class DebugInfo(_message.Message):
    __slots__ = ("debug_dir", "collect_checksums")
    DEBUG_DIR_FIELD_NUMBER: _ClassVar[int]
    COLLECT_CHECKSUMS_FIELD_NUMBER: _ClassVar[int]
    debug_dir: str
    collect_checksums: bool
    def __init__(self, debug_dir: _Optional[str] = ..., collect_checksums: _Optional[bool] = ...) -> None: ...

class SweepInfo(_message.Message):
    __slots__ = ("convert_graph_to_debug_mode",)
    CONVERT_GRAPH_TO_DEBUG_MODE_FIELD_NUMBER: _ClassVar[int]
    convert_graph_to_debug_mode: bool
    def __init__(self, convert_graph_to_debug_mode: _Optional[bool] = ...) -> None: ...
