"""What the GPU's tests share between the simulator and real hardware."""

from typing import ClassVar, NamedTuple

import numpy as np
from test_own_parts import CompiledGossip, Gossiper

import nashfleet as nf

BAD_LINK = nf.Link(loss=0.3, error=0.1, delay=1, range=0.7)


class GossiperOnGPU(Gossiper):
    plays_on_gpu: ClassVar = ("assignment",)
    kernel: type = CompiledGossip


@nf.kernel
class Stray(NamedTuple):
    """In round 2, robot 1 names a task that there is not."""

    def begin(self, memory, view, turn):
        pass

    def decide(self, memory, heard, view, turn):
        return 10**9 if turn.robot == 1 and turn.round == 2 else 0


class Straying(nf.Learner):
    name: str = "stray"
    plays: ClassVar = ("assignment",)
    plays_on_gpu: ClassVar = plays

    def policy(self, game):
        return Stray()


@nf.kernel
class Allocating(NamedTuple):
    begin = Stray.begin

    def decide(self, memory, heard, view, turn):
        return np.argsort(view.values)[0]


class Allocator(Straying):
    def policy(self, game):
        return Allocating()


def assert_same(gpu, cpu, tolerance=0.0):
    """The same action by every robot in every round, and so the same metrics."""
    assert gpu.recording.keys() == cpu.recording.keys()
    for name, recorded in cpu.recording.items():
        np.testing.assert_array_equal(gpu.recording[name], recorded, name)
    np.testing.assert_array_equal(gpu.actions, cpu.actions)
    assert gpu.metrics.keys() == cpu.metrics.keys()
    for name, values in cpu.metrics.items():
        np.testing.assert_allclose(gpu.metrics[name], values, tolerance, err_msg=name)
