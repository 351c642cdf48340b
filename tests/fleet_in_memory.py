"""A fleet with no sockets and no clock: whole robots, on a network that the test controls."""

import heapq
import itertools
import random
from collections import defaultdict

import numpy as np

from nashfleet.fleet.console import Console
from nashfleet.fleet.member import Member
from nashfleet.fleet.network import Network
from nashfleet.fleet.player import Setup
from nashfleet.fleet.results import result_of
from nashfleet.fleet.timing import Timing

FOREVER = Setup(forever=True)


class Air:
    """Parties by number. Each has a clock of its own, hours off from the others."""

    def __init__(self, scenario, setup=FOREVER, pace=0.0, keys=None, absent=(), gather=30.0):
        self.scenario, self.setup, self.network = scenario, setup, Network(keys=keys)
        self.timing = Timing(pace, patience=0.5, gather=gather)
        self.now, self.loss, self.repeats, self.delay = 0.0, 0.0, 0.0, (0.001, 0.002)
        self.reaches = lambda sender, receiver: True
        self.parties, self.frozen, self.sent = {}, set(), []
        self._random, self._flight, self._order = random.Random(1), [], itertools.count()
        self._held = defaultdict(list)
        self.names = scenario.game.robot_names
        self.signs = self.station(0).signs
        for robot in set(range(len(self.names))) - set(absent):
            self.start(robot)

    def station(self, number):
        return self.network.station(self.names, number)

    def start(self, robot, scenario=None):
        member = Member(scenario or self.scenario, self.station(robot), self.timing, self.setup)
        self.parties[robot] = member
        return member

    def operator(self):
        number = len(self.names)
        self.parties[number] = Console(self.scenario, self.station(number))
        return self.parties[number]

    def order(self, change):
        """As the operator, once a robot has said that the fleet is under way."""
        console = self.parties.get(len(self.names)) or self.operator()
        console.statuses = {}
        self.until(lambda: console.may_order and console.in_step)
        return console.order(change)

    @property
    def robots(self):
        return {n: party for n, party in self.parties.items() if isinstance(party, Member)}

    @property
    def round(self):
        return max(robot.exchange.round for robot in self.robots.values())

    def actions(self):
        """What each robot itself says that it does; −1 for the dead."""
        robots = self.robots
        team = range(len(self.names))
        return np.array([robots[n].player.actions[n] if n in robots else -1 for n in team])

    def play(self, rounds):
        last = self.round + rounds
        self.until(lambda: self.round >= last)

    def wait(self, seconds):
        end = self.now + seconds
        self.until(lambda: self.now >= end)

    def result(self, robot=0):
        self.until(lambda: all(robot.finished for robot in self.robots.values()))
        return result_of(self.scenario, self.robots[robot].reports, 0.0)

    def until(self, done):
        for _ in range(200_000):
            if done():
                return
            self._next_event()
        raise AssertionError("the fleet is stuck")

    def clock(self, number):
        return self.now + 10_007.0 * number

    def _next_event(self):
        awake = {
            n: party
            for n, party in self.parties.items()
            if n not in self.frozen and not getattr(party, "finished", False)
        }
        due, number = min((p.wake_at() - self.clock(n) + self.now, n) for n, p in awake.items())
        if self._flight and self._flight[0][0] <= due:
            self.now, _, sender, number, packet = heapq.heappop(self._flight)
            if number not in awake:
                return
            self._held[awake[number]].append((self.signs[sender], packet, self.clock(number)))
            if len(self._held[awake[number]]) < awake[number].awaited():
                return
        else:
            self.now = max(self.now, due) + 1e-6
        for arrival in self._held.pop(awake[number], ()):
            awake[number].receive(*arrival)
        for packet in awake[number].poll(self.clock(number)):
            self.sent.append(packet)
            for receiver in self.parties.keys() - {number}:
                for _ in range(1 + (self._random.random() < self.repeats)):
                    if self.reaches(number, receiver) and self._random.random() >= self.loss:
                        arrival = self.now + self._random.uniform(*self.delay)
                        entry = arrival, next(self._order), number, receiver, packet
                        heapq.heappush(self._flight, entry)
