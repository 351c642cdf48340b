"""`mmaf` on dense filters: batched in NumPy, and one by one in FilterPy.

Both use the engine's instances and random numbers, so they must end on the same joint action.
"""

import numpy as np
from filterpy.kalman import ExtendedKalmanFilter

from nashfleet.core.random import CHOICE, LINK, PRIOR, run_stream


def softmax(logits):
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def jacobian(chances, temperature):
    outer = chances[..., :, None] * chances[..., None, :]
    return (chances[..., :, None] * np.eye(chances.shape[-1]) - outer) / temperature


class NumpyBanks:
    """Noises and error rates are `[track, model]`."""

    def __init__(self, process_noise, observation_noise, error, actions, temperature):
        self.identity, self.temperature = np.eye(actions), temperature
        self.drift = process_noise[..., None, None] * self.identity
        self.noise = observation_noise[..., None, None] * self.identity
        self.confusion = None
        if np.any(error) and actions > 1:
            error = error[..., None, None]
            self.confusion = np.where(self.identity, 1 - error, error / (actions - 1))
        self.mean = np.zeros((*process_noise.shape, actions))
        self.covariance = np.broadcast_to(self.identity, self.drift.shape).copy()
        self.log_weight = np.zeros(process_noise.shape)

    def predict(self):
        self.covariance += self.drift

    def update(self, actions, heard=slice(None)):
        """Take in an action for each of the tracks `heard`."""
        expected = softmax(self.mean[heard] / self.temperature)
        slope = jacobian(expected, self.temperature)
        if self.confusion is not None:
            expected = (self.confusion[heard] @ expected[..., None])[..., 0]
            slope = self.confusion[heard] @ slope
        self.log_weight[heard] += np.log(expected[np.arange(len(actions)), :, actions])
        self.correct(heard, self.identity[actions][:, None], expected, slope)

    def correct(self, heard, seen, expected, slope):
        cross = slope @ self.covariance[heard]
        innovation = cross @ slope.swapaxes(-1, -2) + self.noise[heard]
        gain = np.linalg.solve(innovation, cross).swapaxes(-1, -2)
        self.mean[heard] += (gain @ (seen - expected)[..., None])[..., 0]
        self.covariance[heard] -= gain @ cross

    def chances(self):
        blend = (softmax(self.log_weight)[..., None] * self.mean).sum(axis=1)
        return softmax(blend / self.temperature)


class FilterpyBanks(NumpyBanks):
    """Every track must be heard."""

    def __init__(self, process_noise, observation_noise, error, actions, temperature):
        super().__init__(process_noise, observation_noise, error, actions, temperature)
        self.filters = {}
        for index in np.ndindex(process_noise.shape):
            one = self.filters[index] = ExtendedKalmanFilter(actions, actions)
            one.x, one.Q, one.R = np.zeros(actions), self.drift[index], self.noise[index]

    def predict(self):
        for one in self.filters.values():
            one.predict()

    def correct(self, heard, seen, expected, slope):
        for index, one in self.filters.items():
            one.update(
                seen[index[0], 0], lambda _, i=index: slope[i], lambda _, i=index: expected[i]
            )
            self.mean[index] = one.x


def negotiate(banks_class, instance, seed, run, rounds, loss=0.0, models=12):
    """The last joint action of one run. With loss, each listener has a track of each speaker."""
    success, values = instance
    robots, tasks = success.shape
    stream, everyone = run_stream(seed, run), np.arange(robots)
    listeners = robots if loss else 1
    noises = 0.1 * (1 - stream.fork(PRIOR).fork(everyone[:, None]).uniform(np.arange(2 * models)))
    noises = np.tile(noises, (listeners, 1))
    banks = banks_class(noises[:, 0::2], noises[:, 1::2], 0.0, tasks, 1.0)
    own, links = stream.fork(CHOICE).fork(everyone), stream.fork(LINK).fork(everyone[:, None])
    actions = None
    for round in range(1, rounds + 1):
        banks.predict()
        if round > 1 and loss:
            arrives = links.fork(round).uniform(3 * everyone) >= loss
            heard = np.flatnonzero(arrives & (everyone != everyone[:, None]))
            banks.update(actions[heard % robots], heard)
        elif round > 1:
            banks.update(actions)
        fails = 1 - banks.chances().reshape(listeners, robots, tasks) * success
        payoffs = values * success * fails.prod(axis=1) / fails[everyone % listeners, everyone]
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
