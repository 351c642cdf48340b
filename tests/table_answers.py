"""Independent answers for games of tables: from Gambit, and by enumeration."""

import itertools

import numpy as np
import pygambit

import nashfleet as nf
from nashfleet.scenarios.examples import example_scenario


def example(name, **changes):
    changes = {f"game.{key}": value for key, value in changes.items()}
    return nf.load(example_scenario(name), changes).game


def to_gambit(payoffs):
    """From `[action of each player…, player]`."""
    return pygambit.StrategicGame.from_arrays(*np.moveaxis(payoffs, -1, 0))


def _shares(profile, game):
    return [[float(profile[p][s]) for s in game.get_strategies(p)] for p in game.players]


def all_equilibria(payoffs):
    """The extreme ones of a game of two players."""
    game = to_gambit(payoffs)
    return sorted(_shares(p, game) for p in pygambit.nash.enummixed_solve(game).equilibria)


def pure_equilibria(game):
    profiles = pygambit.nash.enumpure_solve(game).equilibria
    return {tuple(own.index(1) for own in _shares(p, game)) for p in profiles}


def largest_regret(game, frequencies):
    data = [list(map(float, own)) for own in frequencies]
    return float(game.mixed_strategy_profile(data).max_regret())


def bayesian_gains(prior, payoffs, strategies):
    """What each player can gain, where `strategies[player][type, action]`."""
    players, gains = prior.ndim, []
    for player in range(players):
        expected = np.zeros_like(strategies[player])
        joint = payoffs.shape[players:-1]
        for types, actions in itertools.product(np.ndindex(prior.shape), np.ndindex(joint)):
            others = [strategies[n][types[n], actions[n]] for n in range(players) if n != player]
            pay = payoffs[(*types, *actions, player)]
            expected[types[player], actions[player]] += prior[types] * np.prod(others) * pay
        gains.append(expected.max(axis=1).sum() - (expected * strategies[player]).sum())
    return gains
