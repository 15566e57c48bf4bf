from lt_sdk.proto import setting_pb2 as _setting_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SimulationParams(_message.Message):
    __slots__ = ("seed", "compiled_batch_size", "num_runtime_threads", "analog_params", "layers", "chip_seed", "first_sample")
    class LayersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: AnalogParams
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[AnalogParams, _Mapping]] = ...) -> None: ...
    SEED_FIELD_NUMBER: _ClassVar[int]
    COMPILED_BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    NUM_RUNTIME_THREADS_FIELD_NUMBER: _ClassVar[int]
    ANALOG_PARAMS_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    CHIP_SEED_FIELD_NUMBER: _ClassVar[int]
    FIRST_SAMPLE_FIELD_NUMBER: _ClassVar[int]
    seed: int
    compiled_batch_size: int
    num_runtime_threads: int
    analog_params: AnalogParams
    layers: _containers.MessageMap[str, AnalogParams]
    chip_seed: int
    first_sample: int
    def __init__(self, seed: _Optional[int] = ..., compiled_batch_size: _Optional[int] = ..., num_runtime_threads: _Optional[int] = ..., analog_params: _Optional[_Union[AnalogParams, _Mapping]] = ..., layers: _Optional[_Mapping[str, AnalogParams]] = ..., chip_seed: _Optional[int] = ..., first_sample: _Optional[int] = ...) -> None: ...

class AnalogParams(_message.Message):
    __slots__ = ("extinction_ratio_db", "modulator_swing_rad", "input_transfer", "input_noise", "laser_rin_per_hz", "weight_transfer", "weight_noise", "fabrication_variation", "thermal_crosstalk", "drift_per_sqrt_hour", "hours_since_calibration", "wavelength_crosstalk", "shot_noise", "tia_noise_pa_per_sqrt_hz", "adc_gain_error", "adc_offset_lsb", "adc_alternating_offset_lsb", "adc_noise_lsb", "adc_noise_tail", "bit_error_rate", "custom", "rank")
    class CustomEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    EXTINCTION_RATIO_DB_FIELD_NUMBER: _ClassVar[int]
    MODULATOR_SWING_RAD_FIELD_NUMBER: _ClassVar[int]
    INPUT_TRANSFER_FIELD_NUMBER: _ClassVar[int]
    INPUT_NOISE_FIELD_NUMBER: _ClassVar[int]
    LASER_RIN_PER_HZ_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_TRANSFER_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_NOISE_FIELD_NUMBER: _ClassVar[int]
    FABRICATION_VARIATION_FIELD_NUMBER: _ClassVar[int]
    THERMAL_CROSSTALK_FIELD_NUMBER: _ClassVar[int]
    DRIFT_PER_SQRT_HOUR_FIELD_NUMBER: _ClassVar[int]
    HOURS_SINCE_CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    WAVELENGTH_CROSSTALK_FIELD_NUMBER: _ClassVar[int]
    SHOT_NOISE_FIELD_NUMBER: _ClassVar[int]
    TIA_NOISE_PA_PER_SQRT_HZ_FIELD_NUMBER: _ClassVar[int]
    ADC_GAIN_ERROR_FIELD_NUMBER: _ClassVar[int]
    ADC_OFFSET_LSB_FIELD_NUMBER: _ClassVar[int]
    ADC_ALTERNATING_OFFSET_LSB_FIELD_NUMBER: _ClassVar[int]
    ADC_NOISE_LSB_FIELD_NUMBER: _ClassVar[int]
    ADC_NOISE_TAIL_FIELD_NUMBER: _ClassVar[int]
    BIT_ERROR_RATE_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    extinction_ratio_db: float
    modulator_swing_rad: float
    input_transfer: _containers.RepeatedScalarFieldContainer[float]
    input_noise: float
    laser_rin_per_hz: float
    weight_transfer: _containers.RepeatedScalarFieldContainer[float]
    weight_noise: float
    fabrication_variation: float
    thermal_crosstalk: float
    drift_per_sqrt_hour: float
    hours_since_calibration: float
    wavelength_crosstalk: float
    shot_noise: bool
    tia_noise_pa_per_sqrt_hz: float
    adc_gain_error: float
    adc_offset_lsb: float
    adc_alternating_offset_lsb: float
    adc_noise_lsb: float
    adc_noise_tail: float
    bit_error_rate: float
    custom: _containers.ScalarMap[str, float]
    rank: int
    def __init__(self, extinction_ratio_db: _Optional[float] = ..., modulator_swing_rad: _Optional[float] = ..., input_transfer: _Optional[_Iterable[float]] = ..., input_noise: _Optional[float] = ..., laser_rin_per_hz: _Optional[float] = ..., weight_transfer: _Optional[_Iterable[float]] = ..., weight_noise: _Optional[float] = ..., fabrication_variation: _Optional[float] = ..., thermal_crosstalk: _Optional[float] = ..., drift_per_sqrt_hour: _Optional[float] = ..., hours_since_calibration: _Optional[float] = ..., wavelength_crosstalk: _Optional[float] = ..., shot_noise: _Optional[bool] = ..., tia_noise_pa_per_sqrt_hz: _Optional[float] = ..., adc_gain_error: _Optional[float] = ..., adc_offset_lsb: _Optional[float] = ..., adc_alternating_offset_lsb: _Optional[float] = ..., adc_noise_lsb: _Optional[float] = ..., adc_noise_tail: _Optional[float] = ..., bit_error_rate: _Optional[float] = ..., custom: _Optional[_Mapping[str, float]] = ..., rank: _Optional[int] = ...) -> None: ...
