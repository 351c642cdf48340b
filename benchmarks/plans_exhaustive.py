"""Random Dec-POMDPs, and their optima by trying every policy. Shares no code with the planner."""

import itertools

import numpy as np


def random_problem(seed, states, actions, observations):
    """Arrays for `nf.DecPOMDP`. States tend to last and sights to tell, so that memory pays."""
    random = np.random.default_rng(seed)
    moves = random.dirichlet(np.full(states, 0.3), (*actions, states))
    staying = random.uniform(size=(*actions, 1, 1))
    sights = random.dirichlet(np.full(np.prod(observations), 0.3), (*actions, states))
    return {
        "transitions": staying * np.eye(states) + (1 - staying) * moves,
        "observations": sights.reshape(*actions, states, *observations),
        "rewards": random.normal(size=(*actions, states)) * 10,
        "start": random.dirichlet(np.full(states, 3.0)),
    }


def optimum(problem, horizon, discount=1.0):
    """Every policy of all robots but the last, each with the last one's best reply."""
    moves, sights, rewards = (problem[key] for key in ("transitions", "observations", "rewards"))
    robots = rewards.ndim - 1
    actions, observations = rewards.shape[:-1], sights.shape[-robots:]
    trees = [_trees(*sizes, horizon) for sizes in zip(actions[:-1], observations, strict=False)]
    teams = np.array(list(itertools.product(*(range(len(tree)) for tree, _ in trees))))

    def best(step, reached):
        """`reached` maps the others' histories to chances `[team, state]`, given the last's."""
        if step == horizon:
            return 0.0
        worth = []
        for action in range(actions[-1]):
            total, after = 0.0, [{} for _ in range(observations[-1])]
            for histories, chances in reached.items():
                others = enumerate(zip(trees, histories, strict=True))
                joint = (*(tree[teams[:, n], at[h]] for n, ((tree, at), h) in others), action)
                total = total + (chances * rewards[joint]).sum(axis=-1)
                if step + 1 < horizon:
                    moved = np.einsum("...s,...se->...e", chances, moves[joint])
                    for *theirs, own in np.ndindex(observations):
                        longer = tuple((*h, o) for h, o in zip(histories, theirs, strict=True))
                        after[own][longer] = moved * sights[..., *theirs, own][joint]
            worth.append(total + discount * sum(best(step + 1, part) for part in after))
        return np.max(worth, axis=0)

    return float(np.max(best(0, {((),) * (robots - 1): problem["start"]})))


def _trees(actions, observations, horizon):
    """Every policy of one robot, as a row of actions, and the column of each history."""
    histories = [h for step in range(horizon) for h in np.ndindex((observations,) * step)]
    rows = np.array(list(itertools.product(range(actions), repeat=len(histories))))
    return rows, {history: column for column, history in enumerate(histories)}
