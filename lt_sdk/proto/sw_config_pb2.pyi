from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SoftwareConfig(_message.Message):
    __slots__ = ("transforms", "host_op_types", "host_nodes", "activation_calibration", "adc_calibration", "percentile", "unsigned_activations", "num_threads_scales", "scale_granularity", "fuse_operations", "stream_weights")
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
    def __init__(self, transforms: _Optional[_Iterable[str]] = ..., host_op_types: _Optional[_Iterable[str]] = ..., host_nodes: _Optional[_Iterable[str]] = ..., activation_calibration: _Optional[str] = ..., adc_calibration: _Optional[str] = ..., percentile: _Optional[float] = ..., unsigned_activations: _Optional[bool] = ..., num_threads_scales: _Optional[int] = ..., scale_granularity: _Optional[_Union[SoftwareConfig.Granularity, str]] = ..., fuse_operations: _Optional[bool] = ..., stream_weights: _Optional[bool] = ...) -> None: ...
