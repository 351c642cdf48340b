"""`t-dhsl` in JAX: `scan` over tours and their steps, `vmap` over robots and runs.

Like the Numba loop it knows only the open square grid, and must give the engine's metrics.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.tours_in_numba import DISC, PAD
from nashfleet.core.random import CHOICE, INSTANCE

jax.config.update("jax_enable_x64", True)

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
MOVES = np.array([(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1)])


def fork(key, label):
    bits = key ^ (jnp.asarray(label).astype(jnp.uint64) + 1) * GOLDEN
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> 31


def uniform(key, label):
    return (fork(key, label) >> 11) * 2.0**-53


def below(key, label, bound):
    return (uniform(key, label) * bound).astype(int)


def pick(places, allowed, key, label):
    return places[jnp.argmax(jnp.cumsum(allowed) > below(key, label, allowed.sum()))]


def inside(places, size):
    return ((places >= 0) & (places < size)).all(axis=-1)


def plan(start, key, size, period):
    tour, crowding = start[None], 0.0
    for step in range(1, period):
        places = tour[-1] + MOVES
        distances = abs(places[:, None] - tour).max(axis=-1)
        allowed = inside(places, size) & (distances[:, 0] <= period - step)
        added = jnp.where(allowed, (1 / jnp.maximum(distances, 0.5)).sum(axis=1), jnp.inf)
        tour = jnp.vstack([tour, pick(places, added < added.min() + 1e-9, key, step)])
        crowding += added.min()
    return tour, 2 * crowding / period


def next_tour(older, newer, key, size, period, exploration):
    """`older` and `newer` are each a tour, its crowding and what it earned."""
    by_newer = newer[2] - newer[1] >= older[2] - older[1]
    chosen = jax.tree.map(partial(jnp.where, by_newer), newer[:2], older[:2])
    places = newer[0][-1] + MOVES
    start = pick(places, inside(places, size) & (places != chosen[0][0]).any(axis=1), key, 1)
    fresh = plan(start, fork(key, 2), size, period)
    return jax.tree.map(partial(jnp.where, uniform(fork(key, 0), 0) < exploration), fresh, chosen)


@partial(jax.jit, static_argnums=range(7))
def patrol(size, robots, period, exploration, sigma, jump_every, rounds, seed, runs):
    """The five metrics of each of `runs`. `rounds + 1` must be a multiple of `period`."""
    side = size + 2 * PAD
    real = np.pad(np.ones((size, size), np.int32), PAD).ravel()
    bell = np.exp(-0.5 * (np.arange(-side, side) / sigma) ** 2)
    sums = jnp.array([bell[side - peak : side - peak + size].sum() for peak in range(size)])
    share = 1 / np.maximum(np.arange(robots + 1), 1)
    bell, share, harmonic = map(jnp.array, (bell, share, (share.cumsum() - 1) * share))

    def one_run(run):
        stream = fork(fork(GOLDEN, seed), run)
        keys = fork(fork(stream, CHOICE), jnp.arange(robots))
        intruder = fork(fork(fork(stream, INSTANCE), 1), 0)

        def step(world, places):
            round, last_seen, found, totals = world
            stay, since = jnp.divmod(jnp.maximum(round - 1, 0), jump_every)
            peak = jnp.array(jnp.divmod(below(fork(intruder, stay), 0, size**2), size))
            view = places[:, None] + DISC
            cells = (view[..., 0] + PAD) * side + view[..., 1] + PAD
            watchers = jnp.zeros(side * side, jnp.int32).at[cells].add(1)
            interest = bell[view - peak + side].prod(axis=-1) * inside(view, size)
            payoffs = (interest * share[watchers[cells]]).sum(axis=1)
            last_seen = jnp.where(watchers > 0, round, last_seen)
            found = (found & (since > 0)) | (watchers[(peak[0] + PAD) * side + peak[1] + PAD] > 0)
            error = 1 - payoffs.sum() / sums[peak].prod()
            potential = (interest * harmonic[watchers[cells]]).sum()
            ages = ((round - last_seen) * real).sum()
            totals += jnp.array([error, potential, ages / size**2, ~found]) * (round > 0)
            return (round + 1, last_seen, found, totals), payoffs

        def lap(state, _):
            world, older, (tours, crowding) = state
            world, payoffs = jax.lax.scan(step, world, tours.swapaxes(0, 1))
            newer = tours, crowding, payoffs.sum(axis=0)
            decide = partial(next_tour, size=size, period=period, exploration=exploration)
            return (world, newer, jax.vmap(decide)(older, newer, fork(keys, world[0]))), None

        starts = below(fork(fork(stream, INSTANCE), 0), jnp.arange(robots), size**2)
        starts = jnp.stack(jnp.divmod(starts, size), axis=1)
        first = jax.vmap(partial(plan, size=size, period=period))(starts, fork(keys, 0))
        world = jnp.int32(0), jnp.zeros(side * side, jnp.int32), False, jnp.zeros(4)
        state = world, (*first, jnp.full(robots, -jnp.inf)), first
        (world, _, _), _ = jax.lax.scan(lap, state, length=(rounds + 1) // period)
        _, last_seen, _, (error, potential, idleness, unseen) = world
        covered = ((last_seen > max(rounds - 20, 0)) * real).sum()
        stays = -(-rounds // jump_every)
        return jnp.array(
            [error / rounds, potential / rounds, covered, idleness / rounds, unseen / stays]
        )

    return jax.vmap(one_run)(runs)
