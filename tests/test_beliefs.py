import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nashfleet as nf
from benchmarks.dense_banks import FilterpyBanks, NumpyBanks, negotiate
from nashfleet.beliefs.averages import Counts, Fading
from nashfleet.core.arrays import allocate
from nashfleet.core.cache import compiled
from nashfleet.core.random import run_stream

SILENCE = -1


def follow(belief, track, work, random, seen, out):
    belief.prime(track, out[0], random)
    for step in range(len(seen)):
        for action in range(out.shape[1]):
            out[step + 1, action] = out[step, action]
        if seen[step] == SILENCE:
            belief.miss(track)
        else:
            belief.observe(track, work, out[step + 1], seen[step])


def beliefs(belief, actions, seen, plain=False):
    track, work = map(allocate, belief.layout(actions))
    out = np.zeros((len(seen) + 1, actions))
    arguments = belief, track, work, run_stream(5, 0), np.array(seen), out
    (follow if plain else compiled(follow, *arguments))(*arguments)
    return out, track


def dense_beliefs(banks_class, bank, track, actions, seen):
    noises = (n.reshape(1, -1)[:, : bank.recipe.size()] for n in track.models[:3])
    banks = banks_class(*noises, actions, bank.temperature)
    out = [banks.chances()[0]]
    for action in seen:
        banks.predict()
        if action != SILENCE:
            banks.update(np.array([action]))
        out.append(banks.chances()[0])
    return np.array(out), banks


@st.composite
def histories(draw):
    actions = draw(st.integers(1, 9))
    return actions, draw(st.lists(st.integers(SILENCE, actions - 1), min_size=1, max_size=25))


@pytest.mark.parametrize("banks_class", [NumpyBanks, FilterpyBanks])
@given(
    history=histories(),
    models=st.integers(1, 9),
    temperature=st.sampled_from([0.7, 1.0, 2.0]),
    error=st.sampled_from([0, 0, 0.3, 1, [0.1, 0.5, 0.9]]),
)
def test_reduced_bank_equals_the_dense_one(banks_class, history, models, temperature, error):
    bank = nf.MMAF(models=models, temperature=temperature, error=error).belief()
    ours, track = beliefs(bank, *history)
    theirs, banks = dense_beliefs(banks_class, bank, track, *history)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)
    weights = banks.log_weight[0] - banks.log_weight.max()
    ours = track.models.log_weight.ravel()[: len(weights)]
    np.testing.assert_allclose(ours, weights, rtol=1e-9, atol=1e-9)


def test_one_filter_with_many_actions_equals_filterpy():
    seen, bank = [7, 7, 90, SILENCE, SILENCE, 7, 41, 41, 41], nf.EKF(temperature=0.5).belief()
    ours, track = beliefs(bank, 100, seen)
    assert track.models.process_noise[0, 0] == track.models.observation_noise[0, 0] == 0.05
    theirs, _ = dense_beliefs(FilterpyBanks, bank, track, 100, seen)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


def test_plain_python_equals_compiled():
    bank, seen = nf.MMAF(models=6, tracked=3).belief(), [0, 1, SILENCE, 1, 2, 3, 4, 0, 0]
    np.testing.assert_allclose(
        beliefs(bank, 5, seen, True)[0], beliefs(bank, 5, seen)[0], atol=1e-12
    )


def test_models_draw_their_noises_from_the_stated_box():
    _, track = beliefs(nf.MMAF(models=400, temperature=1).belief(), 2, [SILENCE])
    for noise in (track.models.process_noise, track.models.observation_noise):
        assert 0 < noise.min() < 0.002
        assert 0.098 < noise.max() <= 0.1


def test_a_full_track_drops_its_least_likely_action_and_stays_close_to_exact():
    seen = [9, 0, 0, 1, 0, 2, 0, 0, 3, 3, 0]
    exact, _ = beliefs(nf.EKF().belief(), 12, seen)
    short, _ = beliefs(nf.EKF(tracked=3).belief(), 12, seen)
    np.testing.assert_array_equal(short[:6], exact[:6])
    dropped = min([9, 0, 1], key=lambda action: exact[5, action])
    _, then = beliefs(nf.EKF(tracked=3).belief(), 12, seen[:6])
    assert set(then.actions[1:]) == {9, 0, 1, 2} - {dropped}
    assert 0 < abs(short - exact).max() < 0.05
    np.testing.assert_array_equal(short.argmax(axis=1), exact.argmax(axis=1))
    np.testing.assert_allclose(short.sum(axis=1), 1)


def test_a_long_run_stays_finite():
    seen = np.random.default_rng(0).integers(0, 30, 2000).repeat(25)
    out, _ = beliefs(nf.MMAF(temperature=0.3, tracked=5).belief(), 30, seen)
    np.testing.assert_allclose(out.sum(axis=1), 1)


@given(histories())
def test_counts_are_shares_of_what_was_seen(history):
    actions, seen = history
    start, track = beliefs(Counts(), actions, [SILENCE])
    assert 0 < track.total[0] <= 1
    counts = start[0] * track.total[0] + np.bincount([a for a in seen if a >= 0], minlength=actions)
    np.testing.assert_allclose(beliefs(Counts(), actions, seen)[0][-1], counts / counts.sum())


@pytest.mark.parametrize("loss", [0, 0.4])
def test_a_whole_negotiation_equals_the_dense_one(loss):
    game = nf.Assignment(robots=15, tasks=8)
    drawn = zip(*game.instances(4, range(5))[:2], strict=True)
    dense = [negotiate(NumpyBanks, one, 4, run, 20, loss) for run, one in enumerate(drawn)]
    result = nf.run(game, nf.MMAF(), link=nf.Link(loss=loss), runs=5, seed=4)
    np.testing.assert_array_equal(result.actions, dense)


def test_a_bank_finds_out_how_often_messages_are_wrong():
    random = np.random.default_rng(3)
    seen = np.where(random.random(300) < 0.5, random.integers(1, 6, 300), 0)
    _, track = beliefs(nf.MMAF(models=2, error=[0.05, 0.5, 0.95]).belief(), 6, seen)
    assert track.models.error.ravel()[track.models.log_weight.argmax()] == 0.5


@given(histories(), st.sampled_from([0.0, 0.2, 0.9]))
def test_fading_beliefs_follow_their_formula(history, error):
    actions, seen = history
    ours, _ = beliefs(Fading(0.7, error), actions, seen)
    confusion = np.where(np.eye(actions), 1 - error, error / max(actions - 1, 1))
    belief = ours[0]
    for count, action in enumerate([a for a in seen if a != SILENCE], 1):
        posterior = confusion[action] * belief
        belief = belief + (count + 1) ** -0.7 * (posterior / posterior.sum() - belief)
    np.testing.assert_allclose(ours[-1], belief, atol=1e-6)


@pytest.mark.parametrize("error", [0.0, 0.8])
def test_particles_agree_with_an_exact_filter_on_a_grid(error):
    """With two actions only the difference of the propensities matters, and it has 2ξ and 2P."""
    seen = [0, 0, 1, SILENCE, SILENCE, 1, 1, 0, 1, 1]
    ours, _ = beliefs(nf.Particle(particles=100_000, error=error).belief(), 2, seen)
    lead = np.linspace(-12, 12, 1201)
    drift = np.exp(-((lead - lead[:, None]) ** 2) / (4 * 0.05))
    first = error + (1 - 2 * error) / (1 + np.exp(-lead))
    density, exact = np.exp(-(lead**2) / 4), []
    for action in seen:
        density = drift @ density
        if action != SILENCE:
            density *= np.exp(-(((action == 0) - first) ** 2) / 0.05)
        exact.append(1 / (1 + np.exp(-np.average(lead, weights=density))))
    np.testing.assert_allclose(ours[1:, 0], exact, atol=0.02)  # steps are only nearly normal
