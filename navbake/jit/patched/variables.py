"""Keeps a variable that is assigned once as an LLVM value.

numba gives a stack slot to each one that outlives its block, loads the whole of it at every use, and clears it when it
dies. For a tuple of arrays that is hundreds of instructions, which LLVM must then remove.
"""

from collections import Counter
from typing import Any

from numba.core import cgutils, ir, lowering


class DirectVariables(lowering.Lower):
    """The function is in SSA form, so a variable's only assignment comes before each of its uses, on every path."""

    def init(self) -> None:
        super().init()
        assigned = Counter(each.target.name for block in self.blocks.values() for each in block.find_insts(ir.Assign))
        self._direct = {name for name, count in assigned.items() if count == 1}
        self._values: dict[str, Any] = {}

    def loadvar(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        self._direct.discard(name)  # Its assignment may be in a block that is emitted later.
        return super().loadvar(name)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        is_direct = name in self._direct
        if not is_direct or self._is_counted(name):
            super().storevar(value, name, argidx)
        if is_direct:
            self._values[name] = value

    def delvar(self, name: str) -> None:
        if self._is_counted(name):
            super().delvar(name)

    def alloca_lltype(self, name: str, slot_type: Any, datamodel: Any = None) -> Any:
        """numba would also parse a module of LLVM IR, to tell a debugger the slot's size."""
        return cgutils.alloca_once(self.builder, slot_type, name=name)

    def _is_counted(self, name: str) -> bool:
        """Whether it holds a reference, which numba releases through the slot."""
        model = self.context.data_model_manager[self.typeof(name)]
        return bool(self.context.enable_nrt and model.contains_nrt_meminfo())
