"""The networks of torch_networks.py in plain JAX, channels last, in the formulations that XLA runs fastest.

The GRU is the reset-after form, which needs one product in each step where the thesis's needs two.
"""

import functools
import math
from collections.abc import Callable
from typing import TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

UNITS = 128

Inputs: TypeAlias = dict[str, Array]


class Pass:
    """One forward pass. It hands out the weights in the order of their use, and makes those that are not there yet."""

    def __init__(self, weights: list[Array], key: Array, classes: int) -> None:
        self.weights = weights
        self.key = key
        self.classes = classes
        self.used = 0

    def take(self, *shape: int) -> Array:
        """Zeros for a bias, else Glorot's initialisation."""
        if self.used == len(self.weights):
            limit = 0 if len(shape) == 1 else math.sqrt(6 / (math.prod(shape[:-2]) * sum(shape[-2:])))
            values = np.random.default_rng(self.used).uniform(-limit, limit, shape).astype(np.float32)
            with jax.ensure_compile_time_eval():
                self.weights.append(jax.device_put(values))
        self.used += 1
        return self.weights[self.used - 1]


def linear(net: Pass, x: Array, outputs: int) -> Array:
    return x @ net.take(x.shape[-1], outputs) + net.take(outputs)


def mlp(net: Pass, x: Array, *sizes: int) -> Array:
    for size in sizes:
        x = jax.nn.relu(linear(net, x, size))
    return x


def dropout(net: Pass, x: Array) -> Array:
    return jnp.where(jax.random.bernoulli(net.key, 0.5, x.shape), 2 * x, 0)


def head(net: Pass, x: Array, *sizes: int) -> Array:
    return linear(net, dropout(net, mlp(net, x, *sizes)), net.classes)


def pooled_convolution(x: Array, kernel: Array) -> Array:
    """The pool is a reshape and a maximum, whose gradient is quicker than reduce_window's."""
    dimensions = x.ndim - 2
    layout = ("NWC", "WIO", "NWC") if dimensions == 1 else ("NHWC", "HWIO", "NHWC")
    y = lax.conv_general_dilated(x, kernel, [2] * dimensions, [(2, 2)] * dimensions, dimension_numbers=layout)
    y = jnp.pad(y, [(0, 0), *[(0, side % 2) for side in y.shape[1:-1]], (0, 0)], constant_values=-jnp.inf)
    pairs = [size for side in y.shape[1:-1] for size in (side // 2, 2)]
    return y.reshape(len(y), *pairs, -1).max(axis=tuple(range(2, 2 * dimensions + 1, 2)))


def pooled_patches(x: Array, kernel: Array) -> Array:
    """The same for square grey images, on which XLA's convolution is slow: a product for each corner of the pool."""
    outputs = (x.shape[1] + 1) // 2 + 1
    padded = jnp.pad(x, [(0, 0), (2, 2), (2, 2), (0, 0)])
    starts = [2 * np.minimum(np.arange(0, outputs, 2) + offset, outputs - 1) for offset in (0, 1)]

    def corner(rows: np.ndarray, columns: np.ndarray) -> Array:
        taps = [padded.take(rows + i, 1, mode="clip").take(columns + j, 2, mode="clip") for i, j in np.ndindex(3, 3)]
        return jnp.concatenate(taps, -1) @ kernel.reshape(9, -1)

    corners = [corner(rows, columns) for rows in starts for columns in starts]
    return functools.reduce(lambda a, b: jnp.where(a >= b, a, b), corners)


def convolution(net: Pass, x: Array, filters: int) -> Array:
    """Convolution and max pool, then the bias and ReLU on the smaller map."""
    kernel = net.take(*[3] * (x.ndim - 2), x.shape[-1], filters)
    pooled = pooled_patches if x.ndim == 4 and x.shape[-1] == 1 else pooled_convolution
    return jax.nn.relu(pooled(x, kernel) + net.take(filters))


def encoders(net: Pass, x: Array, *filters: int) -> Array:
    """Of vectors or of grey images."""
    for count in filters:
        x = mlp(net, convolution(net, x[..., None], count).reshape(len(x), -1), count)
    return x


def per_frame(layer: Callable[[Array], Array], x: Array) -> Array:
    return layer(x.reshape(-1, *x.shape[2:])).reshape(*x.shape[:2], -1)


def gru(net: Pass, x: Array, backward: bool = True) -> Array:
    from_inputs = linear(net, x.swapaxes(0, 1), 3 * UNITS)  # of all steps at once
    weights, bias = net.take(UNITS, 3 * UNITS), net.take(3 * UNITS)

    def step(h: Array, from_input: Array) -> tuple[Array, None]:
        x_r, x_z, x_n = jnp.split(from_input, 3, -1)
        h_r, h_z, h_n = jnp.split(h @ weights + bias, 3, -1)
        n = jnp.tanh(x_n + jax.nn.sigmoid(x_r + h_r) * h_n)
        return n + jax.nn.sigmoid(x_z + h_z) * (h - n), None

    return lax.scan(step, jnp.zeros((len(x), UNITS)), from_inputs, reverse=backward)[0]


def lstm(net: Pass, x: Array) -> Array:
    from_inputs = linear(net, x.swapaxes(0, 1), 4 * UNITS) + net.take(4 * UNITS)
    weights = net.take(UNITS, 4 * UNITS)

    def step(state: list[Array], from_input: Array) -> tuple[list[Array], None]:
        i, f, g, o = jnp.split(from_input + state[0] @ weights, 4, -1)
        c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
        return [jax.nn.sigmoid(o) * jnp.tanh(c), c], None

    return lax.scan(step, [jnp.zeros((len(x), UNITS))] * 2, from_inputs)[0][0]


def motion(inputs: Inputs) -> Array:
    frames = jax.nn.standardize(inputs["faces"].astype("float32"), axis=(2, 3), epsilon=1e-5)
    return 4 * (frames - frames.mean(1, keepdims=True))


def face_stream(net: Pass, inputs: Inputs) -> Array:
    def cnn(x: Array) -> Array:
        return convolution(net, convolution(net, convolution(net, x[..., None], 32), 64), 128)

    return gru(net, per_frame(cnn, motion(inputs)))


def relational_block(net: Pass, sound: Array, faces: Array, *sizes: int) -> tuple[Array, Array]:
    repeated = sound[:, None].repeat(faces.shape[1], 1)
    return mlp(net, jnp.hstack([sound, faces.mean(1)]), *sizes), mlp(net, jnp.dstack([faces, repeated]), *sizes)


def audio(net: Pass, inputs: Inputs) -> Array:
    return head(net, encoders(net, inputs["is10"], 64, 32, 64), 384, 384)


def video(net: Pass, inputs: Inputs) -> Array:
    return linear(net, mlp(net, dropout(net, face_stream(net, inputs)), 256, 128, 64, 32), net.classes)


def decision_fusion(net: Pass, inputs: Inputs) -> Array:
    return head(net, jnp.hstack([encoders(net, inputs["is10"], 32, 64, 32), face_stream(net, inputs)]), 256, 128)


def feature_fusion(net: Pass, inputs: Inputs) -> Array:
    sound = encoders(net, inputs["is10"], 64)
    faces = per_frame(lambda x: encoders(net, x, 64), motion(inputs))
    sound, faces = relational_block(net, sound, faces, 128, 256)
    sound = encoders(net, sound, 64)
    faces = per_frame(lambda x: encoders(net, x.reshape(-1, 16, 16), 32), faces)
    sound, faces = relational_block(net, sound, faces, 64, 128)
    return head(net, jnp.hstack([sound, gru(net, faces)]), 256, 128)


NETWORKS: dict[str, Callable[[Pass, Inputs], Array]] = {
    "audio": audio,
    "video": video,
    "decision-fusion": decision_fusion,
    "feature-fusion": feature_fusion,
    "gru": lambda net, inputs: linear(net, gru(net, inputs["sequence"], backward=False), net.classes),
    "lstm": lambda net, inputs: linear(net, lstm(net, inputs["sequence"]), net.classes),
}
