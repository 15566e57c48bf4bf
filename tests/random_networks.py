"""Seeded random networks with branches, and random chips to run them on."""

import numpy as np
from networks import Net, configured


def _conv(net, x, shape):
    channels, rng = shape[0], net.rng
    group = int(rng.choice([1, 1, channels, np.gcd(channels, 6)]))
    filters = channels if group == channels else group * int(rng.integers(2, 40 // group + 2))
    kernel, strides, dilations = (rng.integers(1, top, 2) for top in (4, 3, 3))
    reach = (kernel - 1) * dilations + 1
    before = rng.integers(0, 2, 2)
    after = np.maximum(rng.integers(0, 2, 2), reach - shape[1:] - before)
    size = (shape[1:] + before + after - reach) // strides + 1
    attributes = {
        "strides": strides.tolist(),
        "dilations": dilations.tolist(),
        "pads": [*before.tolist(), *after.tolist()],
    }
    return net.conv(x, channels, filters, *kernel, group=group, **attributes), (
        filters,
        *size.tolist(),
    )


def _pool(net, x, shape):
    op_type = str(net.rng.choice(["MaxPool", "AveragePool"]))
    return net(op_type, x, kernel_shape=[3, 2], pads=[1, 0, 1, 1]), shape


def _residual(net, x, shape):
    arm = net("Relu", net.conv(x, shape[0], shape[0], 3, 3, pads=[1] * 4))
    return net("Sub", *net.rng.permutation([x, arm]).tolist()), shape


def _batch_norm(net, x, shape):
    gamma, beta, mean = (net.weights(shape[0], fan_in=4) for _ in range(3))
    return net("BatchNormalization", x, gamma + 1, beta, mean, np.ones(shape[0], np.float32)), shape


def _activation(net, x, shape):
    return net(str(net.rng.choice(["Relu", "Tanh", "Gelu", "HardSwish", "Elu"])), x), shape


def _gate(net, x, shape):
    return net("Mul", x, net("Sigmoid", net("GlobalAveragePool", x))), shape


def _concat(net, x, shape):
    axis = int(net.rng.integers(3))
    doubled = tuple(size * (1 + (index == axis)) for index, size in enumerate(shape))
    return net("Concat", x, net("Neg", x), axis=axis + 1), doubled


def _transpose(net, x, shape):
    axes = net.rng.permutation(3).tolist()
    return net("Transpose", x, perm=[0, *(axis + 1 for axis in axes)]), tuple(
        shape[axis] for axis in axes
    )


def _attention(net, x, shape):
    scores = net("MatMul", x, net("Transpose", x, perm=[0, 1, 3, 2]))
    return net("MatMul", net("Softmax", net("Div", scores, float(shape[2]))), x), shape


def _on_host(net, x, shape):
    return net("Add", x, net("Sin", x)), shape


LAYERS = [
    _conv,
    _conv,
    _conv,
    _pool,
    _residual,
    _batch_norm,
    _activation,
    _gate,
    _concat,
    _transpose,
    _attention,
]


def random_network(seed, host_nodes=True):
    """A model with two outputs, and the `Net` that makes data for it."""
    rng = np.random.default_rng(seed)
    shape = (int(rng.integers(1, 20)), *rng.integers(4, 9, 2).tolist())
    net, x = Net(seed, x=("N", *shape)), "x"
    for layer in rng.choice(LAYERS + [_on_host] * host_nodes, 5):
        x, shape = layer(net, x, shape)
    size = int(np.prod(shape))
    logits = net("Gemm", net("Flatten", x), net.weights(size, 21, fan_in=size), net.weights(21))
    return net.model(x, logits), net


def random_chip(seed):
    rng = np.random.default_rng([seed, 1])
    choices = {
        "dimension": [8, 12, 16, 25, 32, 64, 128, 256],
        "column_groups": [1, 2, 3],
        "accumulator_rows": [7, 6272],
        "max_fused_operations": [0, 2, 3],
        "weight_precision": [6, 8, 11],
        "dac_precision": [3, 4, 8],
    }
    config = configured(
        ["delta", "bravo"][seed % 2],
        **{name: rng.choice(values) for name, values in choices.items()},
    )
    return config.replace(
        {
            "sim_params.compiled_batch_size": rng.integers(1, 4),
            "sw_config.scale_granularity": int(rng.integers(4)),
        }
    )
