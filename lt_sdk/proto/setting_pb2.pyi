from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
SETTING_FIELD_NUMBER: _ClassVar[int]
setting: _descriptor.FieldDescriptor

class Setting(_message.Message):
    __slots__ = ("means", "unit", "low", "high", "usual", "unset", "label", "stops", "analog", "later", "redoes")
    class Work(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        AS_ITS_GROUP: _ClassVar[Setting.Work]
        ARRAY: _ClassVar[Setting.Work]
        CALIBRATION: _ClassVar[Setting.Work]
        LAYOUT: _ClassVar[Setting.Work]
        COMPILING: _ClassVar[Setting.Work]
        PHYSICS: _ClassVar[Setting.Work]
        NOISE: _ClassVar[Setting.Work]
        COSTS: _ClassVar[Setting.Work]
        NOTHING: _ClassVar[Setting.Work]
    AS_ITS_GROUP: Setting.Work
    ARRAY: Setting.Work
    CALIBRATION: Setting.Work
    LAYOUT: Setting.Work
    COMPILING: Setting.Work
    PHYSICS: Setting.Work
    NOISE: Setting.Work
    COSTS: Setting.Work
    NOTHING: Setting.Work
    MEANS_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    USUAL_FIELD_NUMBER: _ClassVar[int]
    UNSET_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    STOPS_FIELD_NUMBER: _ClassVar[int]
    ANALOG_FIELD_NUMBER: _ClassVar[int]
    LATER_FIELD_NUMBER: _ClassVar[int]
    REDOES_FIELD_NUMBER: _ClassVar[int]
    means: str
    unit: str
    low: float
    high: float
    usual: str
    unset: str
    label: str
    stops: _containers.RepeatedScalarFieldContainer[float]
    analog: bool
    later: bool
    redoes: Setting.Work
    def __init__(self, means: _Optional[str] = ..., unit: _Optional[str] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., usual: _Optional[str] = ..., unset: _Optional[str] = ..., label: _Optional[str] = ..., stops: _Optional[_Iterable[float]] = ..., analog: _Optional[bool] = ..., later: _Optional[bool] = ..., redoes: _Optional[_Union[Setting.Work, str]] = ...) -> None: ...
