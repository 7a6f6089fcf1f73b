"""JAX's training step at its fastest, as a process of compare_steps.py: one jit, with donated buffers.

usage: jax_step.py JOB
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jax_networks import NETWORKS, Inputs, Pass
from step_worker import CLASSES, random_batches, read_job, serve


class State(NamedTuple):
    weights: list[Array]
    momenta: list[Array]
    variances: list[Array]
    steps: Array


def adam(state: State, gradients: list[Array]) -> State:
    steps = state.steps + 1
    rate, scale = 1e-3 / (1 - 0.9**steps), 1 / (1 - 0.999**steps)
    momenta = [0.9 * m + 0.1 * g for m, g in zip(state.momenta, gradients, strict=True)]
    variances = [0.999 * v + 0.001 * g * g for v, g in zip(state.variances, gradients, strict=True)]
    slots = zip(state.weights, momenta, variances, strict=True)
    return State([w - rate * m / (jnp.sqrt(scale * v) + 1e-8) for w, m, v in slots], momenta, variances, steps)


def main() -> None:
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    jax.config.update("jax_default_prng_impl", "unsafe_rbg")
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    job = read_job()
    batches = jax.device_put(random_batches(job))

    def loss_of(weights: list[Array], batch: Inputs, steps: Array) -> Array:
        logits = NETWORKS[job.model](Pass(weights, jax.random.key(steps), CLASSES), batch)
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), batch["labels"][:, None], 1).mean()

    def train(state: State, batch: Inputs) -> tuple[State, Array]:
        loss, gradients = jax.value_and_grad(loss_of)(state.weights, batch, state.steps)
        return adam(state, gradients), loss

    def zeros() -> list[Array]:
        return [jax.device_put(np.zeros(w.shape, np.float32)) for w in weights]

    weights: list[Array] = []
    jax.eval_shape(lambda batch: loss_of(weights, batch, jnp.int32(0)), batches[0])  # makes them
    state = State(weights, zeros(), zeros(), jnp.int32(0))
    compiled = jax.jit(train, donate_argnums=0).lower(state, batches[0]).compile()

    def step(number: int) -> float:
        nonlocal state
        state, loss = compiled(state, batches[number])
        return float(loss)

    serve(step, sum(w.size for w in weights))


if __name__ == "__main__":
    main()
