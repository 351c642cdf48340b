"""`mmaf` on dense filters, one track per speaker: batched in NumPy, and one by one in FilterPy.

Both use the engine's instances and random numbers, so they must end on the same joint action.
"""

import numpy as np
from filterpy.kalman import ExtendedKalmanFilter

from nashfleet.core.random import CHOICE, PRIOR, run_stream


def softmax(logits):
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def jacobian(chances, temperature):
    outer = chances[..., :, None] * chances[..., None, :]
    return (chances[..., :, None] * np.eye(chances.shape[-1]) - outer) / temperature


class NumpyBanks:
    """Noises are `[speaker, model]`."""

    def __init__(self, process_noise, observation_noise, actions, temperature):
        self.identity, self.temperature = np.eye(actions), temperature
        self.drift = process_noise[..., None, None] * self.identity
        self.noise = observation_noise[..., None, None] * self.identity
        self.mean = np.zeros((*process_noise.shape, actions))
        self.covariance = np.broadcast_to(self.identity, self.drift.shape).copy()
        self.log_weight = np.zeros(process_noise.shape)

    def predict(self):
        self.covariance += self.drift

    def update(self, actions):
        expected = softmax(self.mean / self.temperature)
        self.log_weight += np.log(expected[np.arange(len(actions)), :, actions])
        self.correct(self.identity[actions][:, None], expected)

    def correct(self, seen, expected):
        slope = jacobian(expected, self.temperature)
        cross = slope @ self.covariance
        gain = np.linalg.solve(cross @ slope + self.noise, cross).swapaxes(-1, -2)
        self.mean += (gain @ (seen - expected)[..., None])[..., 0]
        self.covariance -= gain @ cross

    def chances(self):
        blend = (softmax(self.log_weight)[..., None] * self.mean).sum(axis=1)
        return softmax(blend / self.temperature)


class FilterpyBanks(NumpyBanks):
    def __init__(self, process_noise, observation_noise, actions, temperature):
        super().__init__(process_noise, observation_noise, actions, temperature)
        self.filters = {}
        for index in np.ndindex(process_noise.shape):
            one = self.filters[index] = ExtendedKalmanFilter(actions, actions)
            one.x, one.Q, one.R = np.zeros(actions), self.drift[index], self.noise[index]

    def predict(self):
        for one in self.filters.values():
            one.predict()

    def correct(self, seen, expected):
        for index, one in self.filters.items():
            at = expected[index]
            slope = jacobian(at, self.temperature)
            one.update(seen[index[0], 0], lambda _, slope=slope: slope, lambda _, at=at: at)
            self.mean[index] = one.x


def negotiate(banks_class, instance, seed, run, rounds, models=12, temperature=1.0):
    """The last joint action of one run."""
    success, values = instance
    robots, tasks = success.shape
    stream, everyone = run_stream(seed, run), np.arange(robots)
    noises = 0.1 * (1 - stream.fork(PRIOR).fork(everyone[:, None]).uniform(np.arange(2 * models)))
    banks = banks_class(noises[:, 0::2], noises[:, 1::2], tasks, temperature)
    own = stream.fork(CHOICE).fork(everyone)
    actions = None
    for round in range(1, rounds + 1):
        banks.predict()
        if round > 1:
            banks.update(actions)
        fails = 1 - banks.chances() * success
        payoffs = values * success * fails.prod(axis=0) / fails
        actions = _choose(payoffs, actions, own.fork(round))
    return actions


def _choose(payoffs, actions, random):
    """The default choice, for all robots at once."""
    best = payoffs.max(axis=1)
    now = 0 * best if actions is None else payoffs[np.arange(len(best)), actions]
    weights = (np.maximum(payoffs - now[:, None], 0) ** 8).cumsum(axis=1)
    drawn = (weights > (random.uniform(1) * weights[:, -1])[:, None]).argmax(axis=1)
    if actions is None:
        return drawn
    return np.where(
        random.uniform(0) < 0.9 * np.minimum(1, 3 * (best - now) / best), drawn, actions
    )
