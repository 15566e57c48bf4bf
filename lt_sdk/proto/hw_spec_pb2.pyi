from lt_sdk.proto import devices_pb2 as _devices_pb2
from lt_sdk.proto import setting_pb2 as _setting_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HardwareSpecs(_message.Message):
    __slots__ = ("core", "core_parameters", "format_1_core", "dimension", "column_groups", "input_precision", "weight_precision", "output_precision", "dac_precision", "wavelengths", "pool_precision", "modulator_precision", "umem_num_banks", "umem_rows_per_bank", "tmem_rows", "accumulator_rows", "max_row_packing", "weight_scale_rows", "num_alus", "umem_read_ports", "umem_write_ports", "ldw_read_ports", "max_fused_operations", "num_cores", "num_chips", "sram", "dram", "host_link", "chip_link", "host", "kernels", "clock_ghz", "timing", "energy", "optics", "devices")
    class CoreParametersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    CORE_FIELD_NUMBER: _ClassVar[int]
    CORE_PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    FORMAT_1_CORE_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    COLUMN_GROUPS_FIELD_NUMBER: _ClassVar[int]
    INPUT_PRECISION_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_PRECISION_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_PRECISION_FIELD_NUMBER: _ClassVar[int]
    DAC_PRECISION_FIELD_NUMBER: _ClassVar[int]
    WAVELENGTHS_FIELD_NUMBER: _ClassVar[int]
    POOL_PRECISION_FIELD_NUMBER: _ClassVar[int]
    MODULATOR_PRECISION_FIELD_NUMBER: _ClassVar[int]
    UMEM_NUM_BANKS_FIELD_NUMBER: _ClassVar[int]
    UMEM_ROWS_PER_BANK_FIELD_NUMBER: _ClassVar[int]
    TMEM_ROWS_FIELD_NUMBER: _ClassVar[int]
    ACCUMULATOR_ROWS_FIELD_NUMBER: _ClassVar[int]
    MAX_ROW_PACKING_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_SCALE_ROWS_FIELD_NUMBER: _ClassVar[int]
    NUM_ALUS_FIELD_NUMBER: _ClassVar[int]
    UMEM_READ_PORTS_FIELD_NUMBER: _ClassVar[int]
    UMEM_WRITE_PORTS_FIELD_NUMBER: _ClassVar[int]
    LDW_READ_PORTS_FIELD_NUMBER: _ClassVar[int]
    MAX_FUSED_OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    NUM_CORES_FIELD_NUMBER: _ClassVar[int]
    NUM_CHIPS_FIELD_NUMBER: _ClassVar[int]
    SRAM_FIELD_NUMBER: _ClassVar[int]
    DRAM_FIELD_NUMBER: _ClassVar[int]
    HOST_LINK_FIELD_NUMBER: _ClassVar[int]
    CHIP_LINK_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    KERNELS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_GHZ_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    ENERGY_FIELD_NUMBER: _ClassVar[int]
    OPTICS_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    core: str
    core_parameters: _containers.ScalarMap[str, float]
    format_1_core: int
    dimension: int
    column_groups: int
    input_precision: int
    weight_precision: int
    output_precision: int
    dac_precision: int
    wavelengths: int
    pool_precision: int
    modulator_precision: int
    umem_num_banks: int
    umem_rows_per_bank: int
    tmem_rows: int
    accumulator_rows: int
    max_row_packing: int
    weight_scale_rows: int
    num_alus: int
    umem_read_ports: int
    umem_write_ports: int
    ldw_read_ports: int
    max_fused_operations: int
    num_cores: int
    num_chips: int
    sram: Memory
    dram: Memory
    host_link: Link
    chip_link: Link
    host: Host
    kernels: Kernels
    clock_ghz: float
    timing: Timing
    energy: Energy
    optics: Optics
    devices: _devices_pb2.Devices
    def __init__(self, core: _Optional[str] = ..., core_parameters: _Optional[_Mapping[str, float]] = ..., format_1_core: _Optional[int] = ..., dimension: _Optional[int] = ..., column_groups: _Optional[int] = ..., input_precision: _Optional[int] = ..., weight_precision: _Optional[int] = ..., output_precision: _Optional[int] = ..., dac_precision: _Optional[int] = ..., wavelengths: _Optional[int] = ..., pool_precision: _Optional[int] = ..., modulator_precision: _Optional[int] = ..., umem_num_banks: _Optional[int] = ..., umem_rows_per_bank: _Optional[int] = ..., tmem_rows: _Optional[int] = ..., accumulator_rows: _Optional[int] = ..., max_row_packing: _Optional[int] = ..., weight_scale_rows: _Optional[int] = ..., num_alus: _Optional[int] = ..., umem_read_ports: _Optional[int] = ..., umem_write_ports: _Optional[int] = ..., ldw_read_ports: _Optional[int] = ..., max_fused_operations: _Optional[int] = ..., num_cores: _Optional[int] = ..., num_chips: _Optional[int] = ..., sram: _Optional[_Union[Memory, _Mapping]] = ..., dram: _Optional[_Union[Memory, _Mapping]] = ..., host_link: _Optional[_Union[Link, _Mapping]] = ..., chip_link: _Optional[_Union[Link, _Mapping]] = ..., host: _Optional[_Union[Host, _Mapping]] = ..., kernels: _Optional[_Union[Kernels, _Mapping]] = ..., clock_ghz: _Optional[float] = ..., timing: _Optional[_Union[Timing, _Mapping]] = ..., energy: _Optional[_Union[Energy, _Mapping]] = ..., optics: _Optional[_Union[Optics, _Mapping]] = ..., devices: _Optional[_Union[_devices_pb2.Devices, _Mapping]] = ...) -> None: ...

class Memory(_message.Message):
    __slots__ = ("kind", "count", "capacity_gb", "gb_per_s", "latency_ns", "pj_per_byte", "area_mm2", "efficiency")
    KIND_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_GB_FIELD_NUMBER: _ClassVar[int]
    GB_PER_S_FIELD_NUMBER: _ClassVar[int]
    LATENCY_NS_FIELD_NUMBER: _ClassVar[int]
    PJ_PER_BYTE_FIELD_NUMBER: _ClassVar[int]
    AREA_MM2_FIELD_NUMBER: _ClassVar[int]
    EFFICIENCY_FIELD_NUMBER: _ClassVar[int]
    kind: str
    count: int
    capacity_gb: float
    gb_per_s: float
    latency_ns: float
    pj_per_byte: float
    area_mm2: float
    efficiency: float
    def __init__(self, kind: _Optional[str] = ..., count: _Optional[int] = ..., capacity_gb: _Optional[float] = ..., gb_per_s: _Optional[float] = ..., latency_ns: _Optional[float] = ..., pj_per_byte: _Optional[float] = ..., area_mm2: _Optional[float] = ..., efficiency: _Optional[float] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ("kind", "gb_per_s", "latency_ns", "pj_per_byte", "area_mm2", "efficiency")
    KIND_FIELD_NUMBER: _ClassVar[int]
    GB_PER_S_FIELD_NUMBER: _ClassVar[int]
    LATENCY_NS_FIELD_NUMBER: _ClassVar[int]
    PJ_PER_BYTE_FIELD_NUMBER: _ClassVar[int]
    AREA_MM2_FIELD_NUMBER: _ClassVar[int]
    EFFICIENCY_FIELD_NUMBER: _ClassVar[int]
    kind: str
    gb_per_s: float
    latency_ns: float
    pj_per_byte: float
    area_mm2: float
    efficiency: float
    def __init__(self, kind: _Optional[str] = ..., gb_per_s: _Optional[float] = ..., latency_ns: _Optional[float] = ..., pj_per_byte: _Optional[float] = ..., area_mm2: _Optional[float] = ..., efficiency: _Optional[float] = ...) -> None: ...

class Host(_message.Message):
    __slots__ = ("gmacs_per_s", "gb_per_s", "node_ns", "watts")
    GMACS_PER_S_FIELD_NUMBER: _ClassVar[int]
    GB_PER_S_FIELD_NUMBER: _ClassVar[int]
    NODE_NS_FIELD_NUMBER: _ClassVar[int]
    WATTS_FIELD_NUMBER: _ClassVar[int]
    gmacs_per_s: float
    gb_per_s: float
    node_ns: float
    watts: float
    def __init__(self, gmacs_per_s: _Optional[float] = ..., gb_per_s: _Optional[float] = ..., node_ns: _Optional[float] = ..., watts: _Optional[float] = ...) -> None: ...

class Kernels(_message.Message):
    __slots__ = ("launch_ns", "array_efficiency", "alu_efficiency", "attention_ns")
    LAUNCH_NS_FIELD_NUMBER: _ClassVar[int]
    ARRAY_EFFICIENCY_FIELD_NUMBER: _ClassVar[int]
    ALU_EFFICIENCY_FIELD_NUMBER: _ClassVar[int]
    ATTENTION_NS_FIELD_NUMBER: _ClassVar[int]
    launch_ns: float
    array_efficiency: float
    alu_efficiency: float
    attention_ns: float
    def __init__(self, launch_ns: _Optional[float] = ..., array_efficiency: _Optional[float] = ..., alu_efficiency: _Optional[float] = ..., attention_ns: _Optional[float] = ...) -> None: ...

class Timing(_message.Message):
    __slots__ = ("array_latency_clocks", "convolution_setup_clocks", "convolution_lines", "apply_weights_clocks", "weight_change_ns", "weight_change_gap_ns", "link_latency_clocks", "link_rows_per_clock", "gathers_windows", "issue_clocks", "issue_window")
    ARRAY_LATENCY_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    CONVOLUTION_SETUP_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    CONVOLUTION_LINES_FIELD_NUMBER: _ClassVar[int]
    APPLY_WEIGHTS_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_CHANGE_NS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_CHANGE_GAP_NS_FIELD_NUMBER: _ClassVar[int]
    LINK_LATENCY_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    LINK_ROWS_PER_CLOCK_FIELD_NUMBER: _ClassVar[int]
    GATHERS_WINDOWS_FIELD_NUMBER: _ClassVar[int]
    ISSUE_CLOCKS_FIELD_NUMBER: _ClassVar[int]
    ISSUE_WINDOW_FIELD_NUMBER: _ClassVar[int]
    array_latency_clocks: int
    convolution_setup_clocks: int
    convolution_lines: int
    apply_weights_clocks: int
    weight_change_ns: float
    weight_change_gap_ns: float
    link_latency_clocks: int
    link_rows_per_clock: float
    gathers_windows: bool
    issue_clocks: int
    issue_window: int
    def __init__(self, array_latency_clocks: _Optional[int] = ..., convolution_setup_clocks: _Optional[int] = ..., convolution_lines: _Optional[int] = ..., apply_weights_clocks: _Optional[int] = ..., weight_change_ns: _Optional[float] = ..., weight_change_gap_ns: _Optional[float] = ..., link_latency_clocks: _Optional[int] = ..., link_rows_per_clock: _Optional[float] = ..., gathers_windows: _Optional[bool] = ..., issue_clocks: _Optional[int] = ..., issue_window: _Optional[int] = ...) -> None: ...

class Energy(_message.Message):
    __slots__ = ("array_input_pj_per_bit", "array_output_pj_per_bit", "dac_pj_per_bit", "adc_pj_per_bit", "sram_pj_per_bit", "alu_pj_per_bit", "dram_pj_per_bit", "interconnect_pj_per_bit", "static_watts", "laser_watts_per_column", "dac_reference_bits", "adc_reference_bits", "laser_power_uw", "laser_reference_power_uw")
    ARRAY_INPUT_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    ARRAY_OUTPUT_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    DAC_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    ADC_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    SRAM_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    ALU_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    DRAM_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    INTERCONNECT_PJ_PER_BIT_FIELD_NUMBER: _ClassVar[int]
    STATIC_WATTS_FIELD_NUMBER: _ClassVar[int]
    LASER_WATTS_PER_COLUMN_FIELD_NUMBER: _ClassVar[int]
    DAC_REFERENCE_BITS_FIELD_NUMBER: _ClassVar[int]
    ADC_REFERENCE_BITS_FIELD_NUMBER: _ClassVar[int]
    LASER_POWER_UW_FIELD_NUMBER: _ClassVar[int]
    LASER_REFERENCE_POWER_UW_FIELD_NUMBER: _ClassVar[int]
    array_input_pj_per_bit: float
    array_output_pj_per_bit: float
    dac_pj_per_bit: float
    adc_pj_per_bit: float
    sram_pj_per_bit: float
    alu_pj_per_bit: float
    dram_pj_per_bit: float
    interconnect_pj_per_bit: float
    static_watts: float
    laser_watts_per_column: float
    dac_reference_bits: int
    adc_reference_bits: int
    laser_power_uw: float
    laser_reference_power_uw: float
    def __init__(self, array_input_pj_per_bit: _Optional[float] = ..., array_output_pj_per_bit: _Optional[float] = ..., dac_pj_per_bit: _Optional[float] = ..., adc_pj_per_bit: _Optional[float] = ..., sram_pj_per_bit: _Optional[float] = ..., alu_pj_per_bit: _Optional[float] = ..., dram_pj_per_bit: _Optional[float] = ..., interconnect_pj_per_bit: _Optional[float] = ..., static_watts: _Optional[float] = ..., laser_watts_per_column: _Optional[float] = ..., dac_reference_bits: _Optional[int] = ..., adc_reference_bits: _Optional[int] = ..., laser_power_uw: _Optional[float] = ..., laser_reference_power_uw: _Optional[float] = ...) -> None: ...

class Optics(_message.Message):
    __slots__ = ("responsivity_a_per_w", "largest_weight", "bandwidth_ghz", "tia_supply_v", "tia_bias_v", "tia_gains")
    RESPONSIVITY_A_PER_W_FIELD_NUMBER: _ClassVar[int]
    LARGEST_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    BANDWIDTH_GHZ_FIELD_NUMBER: _ClassVar[int]
    TIA_SUPPLY_V_FIELD_NUMBER: _ClassVar[int]
    TIA_BIAS_V_FIELD_NUMBER: _ClassVar[int]
    TIA_GAINS_FIELD_NUMBER: _ClassVar[int]
    responsivity_a_per_w: float
    largest_weight: float
    bandwidth_ghz: float
    tia_supply_v: float
    tia_bias_v: float
    tia_gains: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, responsivity_a_per_w: _Optional[float] = ..., largest_weight: _Optional[float] = ..., bandwidth_ghz: _Optional[float] = ..., tia_supply_v: _Optional[float] = ..., tia_bias_v: _Optional[float] = ..., tia_gains: _Optional[_Iterable[float]] = ...) -> None: ...
