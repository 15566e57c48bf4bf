from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class SimulationParams(_message.Message):
    __slots__ = ("seed", "compiled_batch_size", "num_runtime_threads")
    SEED_FIELD_NUMBER: _ClassVar[int]
    COMPILED_BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    NUM_RUNTIME_THREADS_FIELD_NUMBER: _ClassVar[int]
    seed: int
    compiled_batch_size: int
    num_runtime_threads: int
    def __init__(self, seed: _Optional[int] = ..., compiled_batch_size: _Optional[int] = ..., num_runtime_threads: _Optional[int] = ...) -> None: ...
