"""Give the memories of a compiled pattern new contents, by adding and removing gliders.

The state is set and the cells are drawn again, so no lane keeps anything of the old words.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from lifecircuit.circuit.model import Compiled
from lifecircuit.circuit.privacy import without_source_lines
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.images import read_image, split_load_address
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.redraw import with_state
from lifecircuit.machine.start import with_start
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.behaviour import find_homes
from lifecircuit.prove.finding import ProofStopped

Image = str | os.PathLike[str] | Iterable[int]  # a file, or the words from address 0 on
_ORIGINAL = "use the file that `compile` wrote"


def program(compiled: Compiled, images: Mapping[str, Image]) -> Compiled:
    """Words that an image leaves out become 0."""
    memories = {memory.name: memory for memory in compiled.netlist.memories}
    for name, image in images.items():
        memory = _stored(compiled, name)
        memories[name] = replace(memory, start=_words(memory, image))
    if generation := compiled.pattern.generation:
        message = f"only a pattern at generation 0 can be programmed, and this is at {generation:,}"
        raise LifeCircuitError(message, hint=_ORIGINAL)
    netlist, machine = (
        replace(compiled.netlist, memories=tuple(memories.values())),
        Machine(compiled),
    )
    try:
        homes = find_homes(machine.network, compiled.ports, compiled.netlist)
        pattern = replace(compiled.pattern, cells=with_state(machine, homes, netlist))
        machine = Machine(replace(compiled, pattern=pattern, netlist=netlist))
        find_homes(machine.network, compiled.ports, netlist)
    except ProofStopped as stopped:
        message = f"the pattern does not take the new contents: {stopped.finding.message}"
        raise LifeCircuitError(message, hint=_ORIGINAL) from None
    result = with_start(machine)
    # Any line of the source may spell out the contents that are gone.
    pairs = zip(compiled.netlist.memories, netlist.memories, strict=True)
    is_lost = any(any(old.start) and old.start != new.start for old, new in pairs)
    return without_source_lines(result) if is_lost else result


def _stored(compiled: Compiled, name: str) -> Memory:
    memories = {memory.name: memory for memory in compiled.netlist.memories}
    if name not in memories:
        hint = f"its memories are: {', '.join(memories) or 'none'}"
        raise LifeCircuitError(f"the pattern has no memory `{name}`", hint=hint)
    if f"{name}[0]" in compiled.ports.words:
        message = "a pattern from lifecircuit 0.1 cannot be programmed"
        raise LifeCircuitError(message, hint="compile its source again")
    is_shown = memories[name].screen and f"{name}[0]" in compiled.ports.registers
    if name not in compiled.ports.memories and not is_shown:
        form = "registers" if memories[name].writes else "logic"
        raise LifeCircuitError(
            f"`{name}` is built from {form}, so its contents cannot be replaced",
            hint="declare it `stored mem` and compile again",
        )
    return memories[name]


def _words(memory: Memory, image: Image) -> tuple[int, ...]:
    depth = len(memory.start)
    if isinstance(image, str | os.PathLike):
        name, load = split_load_address(os.fspath(image))
        return tuple(read_image(Path(name), memory.width, depth, load=load))
    words: list[int] = []
    for word in map(operator.index, image):
        if len(words) == depth:
            raise LifeCircuitError(f"there are more words than the {depth:,} of `{memory.name}`")
        if not 0 <= word < 1 << memory.width:
            fault = f"{word} does not fit its {memory.width} bits"
            raise LifeCircuitError(f"`{memory.name}[{len(words)}]`: {fault}")
        words.append(word)
    return (*words, *[0] * (depth - len(words)))
