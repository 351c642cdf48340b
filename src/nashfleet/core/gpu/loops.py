"""Making short loops cheap on a GPU, where a kernel's loops seldom go round more than ten times."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.cuda.core.imputils import RefType, Registry, iternext_impl

COUNTING = Registry("nashfleet")
"""A `range` that counts on past its end. Numba's stops there, which NVIDIA's compiler does not see
through: it tests the count thrice in each turn, and each index for being negative."""


def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    state = context.make_helper(builder, signature.args[0], values[0])
    left, value = builder.load(state.count), builder.load(state.iter)
    result.set_valid(builder.icmp_signed(">", left, left.type(0)))
    result.yield_(value)
    builder.store(builder.sub(left, left.type(1), flags=["nsw"]), state.count)
    builder.store(builder.add(value, state.step, flags=["nsw"]), state.iter)


for _kind in (types.range_iter64_type, types.unsigned_range_iter64_type):
    COUNTING.lower("iternext", _kind)(iternext_impl(RefType.UNTRACKED)(_next))


def keep_rolled(module: ir.Module) -> None:
    """Forbid unrolling those loops whose length is not known, which costs more than it saves."""
    for function in module.functions:
        order = {block: place for place, block in enumerate(function.blocks)}
        for block, place in order.items():
            jump = block.terminator
            goes_back = any(order.get(target, place + 1) <= place for target in jump.operands)
            if goes_back:
                hint = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
                loop = ir.MDValue(module, [], name=str(len(module.metadata)))
                loop.operands = loop, hint  # LLVM tells loops apart by their naming themselves
                jump.set_metadata("llvm.loop", loop)
