from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Dimension(_message.Message):
    __slots__ = ("size", "symbol")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    size: int
    symbol: str
    def __init__(self, size: _Optional[int] = ..., symbol: _Optional[str] = ...) -> None: ...

class TensorShape(_message.Message):
    __slots__ = ("dims",)
    DIMS_FIELD_NUMBER: _ClassVar[int]
    dims: _containers.RepeatedCompositeFieldContainer[Dimension]
    def __init__(self, dims: _Optional[_Iterable[_Union[Dimension, _Mapping]]] = ...) -> None: ...

class EdgeInfo(_message.Message):
    __slots__ = ("name", "dtype", "shape", "batch_axis", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    BATCH_AXIS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    dtype: str
    shape: TensorShape
    batch_axis: int
    values: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, name: _Optional[str] = ..., dtype: _Optional[str] = ..., shape: _Optional[_Union[TensorShape, _Mapping]] = ..., batch_axis: _Optional[int] = ..., values: _Optional[_Iterable[int]] = ...) -> None: ...

class NamedTensor(_message.Message):
    __slots__ = ("edge_info", "data", "strings", "outside")
    EDGE_INFO_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    STRINGS_FIELD_NUMBER: _ClassVar[int]
    OUTSIDE_FIELD_NUMBER: _ClassVar[int]
    edge_info: EdgeInfo
    data: bytes
    strings: _containers.RepeatedScalarFieldContainer[str]
    outside: int
    def __init__(self, edge_info: _Optional[_Union[EdgeInfo, _Mapping]] = ..., data: _Optional[bytes] = ..., strings: _Optional[_Iterable[str]] = ..., outside: _Optional[int] = ...) -> None: ...

class Stamp(_message.Message):
    __slots__ = ("format", "format_version", "checksum")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    format: str
    format_version: int
    checksum: int
    def __init__(self, format: _Optional[str] = ..., format_version: _Optional[int] = ..., checksum: _Optional[int] = ...) -> None: ...
