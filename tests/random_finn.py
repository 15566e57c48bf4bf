"""Seeded random FINN networks, and a slow reading of the specification to check them against."""

from dataclasses import replace

import numpy as np

from lt_sdk import ModelError, finn

TYPES = [str(each) for each in finn.NumberType]
FEW_BITS = ["bipolar", "int1", "int2", "int3", "uint1", "uint2", "uint4"]


def values(rng, dtype, shape):
    """Random values of a type, with its extremes often among them. Floats are multiples of 1/4."""
    if dtype in ("bipolar", "float"):
        return rng.choice([-1, 1], shape) if dtype == "bipolar" else rng.integers(-8, 9, shape) / 4
    low, high = finn.NumberType(dtype).span
    extreme = rng.random(shape) < 0.2
    return np.where(extreme, rng.choice([low, high], shape), rng.integers(low, high + 1, shape))


def flat(x, interleaved):
    return (np.moveaxis(x, 1, -1) if interleaved else x).reshape(len(x), -1)


def unflat(rows, shape, interleaved):
    c, h, w = shape
    return (
        np.moveaxis(rows.reshape(-1, h, w, c), -1, 1) if interleaved else rows.reshape(-1, c, h, w)
    )


def by_the_book(layer, x, interleaved):
    """One layer in float64, which is exact for these networks, and window by window."""
    x, shape = x.astype(np.float64), layer.result.shape

    def long(short):
        short = np.ravel(short).astype(np.float64)
        times = x[0].size // len(short)
        return unflat(
            np.tile(short, times) if interleaved else short.repeat(times), shape, interleaved
        )

    def slide(size, function):
        out = np.zeros((len(x), *shape))
        for i, j in np.ndindex(shape[1:]):
            top, left = i * layer.stride[0], j * layer.stride[1]
            out[:, :, i, j] = function(x[:, :, top : top + size[0], left : left + size[1]])
        return out

    match layer.type:
        case "MatrixVectorLayer":
            return unflat(flat(x, interleaved) @ layer.W.data.T, shape, interleaved)
        case "MatrixMatrixLayer":
            return np.einsum("ok,nkhw->nohw", layer.W.data, x)
        case "ConvolutionLayer":
            kernels = layer.W.data
            return slide(kernels.shape[2:], lambda w: np.einsum("ncyx,ocyx->no", w, kernels))
        case "SlidingWindowLayer":
            return slide(layer.window, lambda w: w.reshape(len(w), -1))
        case "PoolingLayer":
            function = np.max if layer.pooltype == "MAX" else np.mean
            return slide(layer.pool_region, lambda w: function(w, axis=(2, 3)))
        case "PaddingLayer":
            widths = [(each, each) for each in (0, 0, *layer.pad_amount)]
            return np.pad(x, widths, constant_values=layer.pad_value)
        case "LinearLayer":
            return x * long(layer.A) + long(layer.B)
        case "ThresholdLayer":
            return sum((x >= long(row)).astype(np.float64) for row in layer.T.data)
        case "QuantizationLayer":
            y, dtype = x / long(layer.scale) + long(layer.offset), layer.out.dtype
            low, high = dtype.span
            low, high = (low + layer.narrow, high) if low < 0 else (low, high - layer.narrow)
            special = {"float": y, "bipolar": np.where(y < 0, -1.0, 1.0)}
            return special.get(dtype, np.round(y).clip(low, high))
    return x


class _Grower:
    def __init__(self, rng, dtype, interleaved):
        self.rng, self.interleaved = rng, interleaved
        shape = (int(rng.integers(1, 4)), int(rng.integers(4, 8)), int(rng.integers(4, 8)))
        self.layers = [finn.InputLayer("x", (shape, dtype), interleaved=interleaved)]
        self.images = {"x": values(rng, dtype, (24, *shape))}

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def length(self, image):
        return self.pick(1, image.shape[0], image.shape[0], image.size, image.shape[2])

    def candidate(self, name, image, x):
        rng, pick, channels = self.rng, self.pick, image.shape[0]
        window = (pick(1, 2, 3), pick(1, 2))
        kind = pick(*FEW_BITS, *FEW_BITS, *TYPES)
        out = pick("float", "float", None, "int32")
        count, scales = int(rng.integers(2, 5)), [-2, -1, -0.5, 0, 0.25, 0.5, 1, 1, 1.5, 2]
        match pick(*["linear", "threshold", "quantize"] * 2, "conv", "conv", "dense", "pad", "pool",
                   "pool", "window", "pointwise", "float"):  # fmt: skip
            case "conv":
                weights = (values(rng, kind, (count, channels, *window)), kind)
                return finn.ConvolutionLayer(name, weights, (pick(1, 2), pick(1, 1, 2)), out=out)
            case "dense":
                weights = (values(rng, kind, (6 * count, image.size)), kind)
                return finn.MatrixVectorLayer(name, weights, out=out and ((count, 2, 3), out))
            case "pointwise":
                return finn.MatrixMatrixLayer(
                    name, (values(rng, kind, (count, channels)), kind), out=out
                )
            case "window":
                return finn.SlidingWindowLayer(name, window, pick(1, 2))
            case "pad":
                return finn.PaddingLayer(name, (pick(0, 1), pick(1, 2)), pick(0, 0, 1, -1))
            case "pool":
                return finn.PoolingLayer(
                    name, pick("MAX", "MAX", "AVG"), (2, pick(1, 2)), pick(1, 2)
                )
            case "linear":
                a, b = (
                    rng.choice(scales, self.length(image)),
                    values(rng, "float", self.length(image)),
                )
                return finn.LinearLayer(
                    name, *((a, b) if image.dtype == "float" else (a // 1, b // 1))
                )
            case "threshold":  # values that occur, so that ties do
                return finn.ThresholdLayer(name, rng.choice(x.ravel(), (count, self.length(image))))
            case "quantize":
                scale = pick(1, -1, 2, 0.5) * 2.0 ** np.round(np.log2(x.std() + 1))
                offset = values(rng, "float", self.length(image))
                return finn.QuantizationLayer(name, kind, scale, offset, narrow=pick(False, True))
        return finn.QuantizationLayer(name, "float")

    def closed(self, layers):
        read = {name for layer in layers for name in layer.consume}
        ends = [layer.name for layer in layers if layer.name not in read]
        return finn.Network(
            [*layers, *(finn.OutputLayer(f"{end} out", consume=end) for end in ends)]
        )

    def grow(self):
        after = self.layers[-1] if self.rng.random() < 0.9 else self.pick(*self.layers)
        name, x = f"layer{len(self.layers)}", self.images[after.name]
        try:
            layer = self.candidate(name, after.result, x)
            layer = self.closed([*self.layers, replace(layer, consume=after.name)])[name]
        except ModelError:
            return
        y = by_the_book(layer, x, self.interleaved)
        # Floats stay on a coarse grid, so that float32 is exact in any order.
        exact = np.abs([*y.flat, *x.flat]).max() < 2**12 and not (y * 2**6 % 1).any()
        integers = layer.result.dtype != "float" and layer.source.dtype != "float"
        if (exact or integers) and y.std() > 0 and layer.result.size < 400:
            self.layers.append(layer)
            self.images[name] = y


def random_network(seed, depth=8):
    """A network, a batch of inputs, and the outputs that the specification gives, by name."""
    rng = np.random.default_rng(seed)
    grower = _Grower(rng, TYPES[seed % len(TYPES)], interleaved=bool(rng.integers(2)))
    while len(grower.layers) <= depth:
        grower.grow()
    net = grower.closed(grower.layers)
    expected = {layer.name: grower.images[layer.consume[0]] for layer in net.outputs}
    return net, grower.images["x"].astype(net.inputs[0].img.dtype.storage), expected


def assert_same(outputs, expected):
    outputs = outputs if isinstance(outputs, dict) else dict.fromkeys(expected, outputs)
    assert outputs.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(outputs[name], array, err_msg=name)
