"""What every module of one design shares while it is being built."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend import hierarchy
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.foreign import Foreign
from lifecircuit.frontend.hdl.limits import Budget
from lifecircuit.frontend.hdl.scope import Scope, Symbol
from lifecircuit.frontend.hdl.slips import Slips
from lifecircuit.frontend.hdl.values import ImageValue, List, Number
from lifecircuit.frontend.images import read_image, split_load_address
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.nodes import Bus, NodeId, Op
from lifecircuit.netlist.operations import Literals

_OURS = Path(__file__).parent  # it holds `library/`


class _NoGates(Builder):
    _SOME_NODE = -1

    def __init__(self, real: Builder) -> None:
        super().__init__(real.name)
        self._memories = real._memories

    def gate(self, op: Op, *inputs: NodeId) -> NodeId:
        return self._SOME_NODE

    def literals(self, bits: Iterable[NodeId], negated: bool = False) -> Literals:
        return ()

    def read(self, name: str, address: Sequence[NodeId]) -> Bus:
        return (self._SOME_NODE,) * self._memories[name].width


class Context:
    def __init__(
        self,
        builder: Builder,
        modules: Mapping[str, tree.Module | Foreign],
        include: Sequence[Path],
    ) -> None:
        self.builder = builder
        self.modules = modules
        self.globals = Scope()
        self.budget = Budget()
        self.slips = Slips()
        # Each symbol with its module, unless that is foreign, and its name in the netlist.
        self.declared: list[tuple[tree.Module | None, Symbol, str]] = []
        self.passes: dict[tuple[Scope, int], list[Scope]] = {}  # of each comprehension
        self._include = include
        self._names: Counter[str] = Counter()
        self._images: dict[tuple[ImageValue, int | None, int | None], List] = {}

    def building(self, builder: Builder) -> Context:
        """The same context, for logic that is no part of the design."""
        other = copy.copy(self)
        other.builder = builder
        return other

    def trial(self) -> Context:
        """A context with the same modules and constants, whose logic is thrown away."""
        other = Context(Builder(self.builder.name), self.modules, self._include)
        other.globals = self.globals
        return other

    def measuring(self) -> Context:
        """A context in which expressions have their widths, but make no gates and no warnings."""
        other = self.building(_NoGates(self.builder))
        other.slips = Slips()
        return other

    def unique(self, name: str) -> str:
        """`name` the first time, then `name$2`, `name$3` and so on."""
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name}${self._names[name]}"

    def image(self, file: tree.FileName) -> ImageValue:
        name, load = split_load_address(file.path)
        return ImageValue(find_file(name, file.span, self._include), load)

    def words(self, image: ImageValue, width: int | None = None, depth: int | None = None) -> List:
        key = image, width, depth
        if key not in self._images:
            words = read_image(image.path, width, depth, load=image.load)
            self._images[key] = List(tuple(Number(word, width or 0) for word in words))
        return self._images[key]


def find_file(name: str, span: Span, include: Sequence[Path]) -> Path:
    """Look beside the file that names it, then in the folders given with -I, then in ours."""
    folders = [Path(span.file).parent, *include]
    if path := hierarchy.find_file(name.replace("\\", "/"), [*folders, _OURS]):
        return path
    raise LifeCircuitError(
        f"cannot find the file `{name}`",
        span,
        f"looked in {', '.join(map(str, folders))}; add a folder with -I",
    )
