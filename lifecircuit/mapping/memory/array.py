"""An array: its banks, a select for each address, and the folds that make each read a steady word.

A select is on in the places of its word. A bank answers it with one frame of bits in each lap.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lifecircuit.library.bank import BankShape
from lifecircuit.library.ports import PortKind
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory import pulses
from lifecircuit.mapping.memory.blocks import either, exact, merged
from lifecircuit.mapping.network import Link, Role, Stored
from lifecircuit.memory.arrays import Array, readers_of

Address = tuple[Signal, ...]
_STEP_LINE = 24  # slots of the lines that keep two selects in step at each bank


class WordWrite(NamedTuple):
    window: Signal  # on for a lap, in the cycles in which there is something to write
    address: Address
    data: Signal
    mask: Signal | None  # a word that is on in the bits to be written


def build_array(
    builder: NetworkBuilder, array: Array, reads: Sequence[Address], write: WordWrite | None
) -> tuple[Stored, dict[Address, Signal]]:
    """Also returns the word at each address. Readers that one port cannot serve get a copy."""
    reads = list(dict.fromkeys(reads))
    # The writer's own reader comes first, where it shares the select.
    reads.sort(key=lambda address: not write or address != write.address)
    size = readers_of(array.memory)
    banks, markers, words = list[tuple[int, ...]](), list[int](), dict[Address, Signal]()
    leads: list[int] = []
    for first in range(0, len(reads), size):
        own = reads[first : first + size]
        addresses = dict.fromkeys([*own, *([write.address] if write else [])])
        selects = [_selects(builder, array, address, markers) for address in addresses]
        if len(selects) == 1:  # it may come at any time: see `Spread`
            selects = [[select.framed(1) for select in selects[0]]]
        elif array.banks > 1:
            selects[1:] = [
                [builder.delay(select.framed(array.lap), _STEP_LINE) for select in by_bank]
                for by_bank in selects[1:]
            ]
        nodes = [
            _bank(builder, array, dict(zip(addresses, theirs, strict=True)), own, write, leads)
            for theirs in zip(*selects, strict=True)
        ]
        banks += [(node,) for node in nodes]
        for side, address in enumerate(own):
            results = [builder.output_of(node, side).framed(array.frame) for node in nodes]
            words[address] = _steady(builder, array, merged(builder, results, array.frame))
    built = tuple(banks), tuple(markers), array.frame, tuple(leads)
    return Stored(array.lap, array.bank_words, *built), words


def _selects(
    builder: NetworkBuilder, array: Array, address: Address, markers: list[int]
) -> list[Signal]:
    """For each bank. The lowest bits of the address count places, and the next ones frames."""
    halves = [1 << bit for bit in range(array.loops.bit_length() - 1)]
    halves += [array.frame << bit for bit in range((array.lap // array.frame).bit_length() - 1)]
    select, rings = pulses.select(builder, halves, address)
    markers += rings
    return pulses.by_bank(builder, select, address[len(halves) :], array.banks)


def _bank(
    builder: NetworkBuilder, array: Array, selects: dict[Address, Signal], reads: list[Address],
    write: WordWrite | None, leads: list[int],
) -> int:  # fmt: skip
    """Adds to `leads` the wire that brings its first select."""
    inputs, is_shared = [], write and write.address in reads
    lead = len(builder.network.wires)
    if write:
        select = selects[write.address]
        if is_shared:
            selects[write.address], select = map(exact, builder.split(select))
        gate = builder.gate(write.window.framed(1), select, Link.SAMPLED)
        # The last port takes its bits so much later than the first.
        builder.network.nodes[gate].detours = {(0, 0): (0, array.loops - 1)}
        inputs.append((exact(builder.minterm(gate, True, True)), Link.PLAIN))
        words = [write.data, *([~write.mask] if write.mask else [])]
        inputs += [(word, Link.SAMPLED) for word in words]
    node = builder.node(Role.BANK)
    kind = PortKind(len(reads), bool(write), bool(write and write.mask))
    builder.network.nodes[node].bank = BankShape(kind, array.loops, array.lap, array.flat)
    for signal, link in (*inputs, *((selects[address], Link.PLAIN) for address in reads)):
        builder.connect(signal, node, link)
    leads.append(lead if is_shared else builder.network.nodes[node].inputs[-len(reads)])
    return node


def _steady(builder: NetworkBuilder, array: Array, word: Signal) -> Signal:
    """Each fold adds a later copy, and so halves the time after which the word comes again."""
    for fold in range((array.lap // array.frame).bit_length() - 1):
        slots = array.frame << fold
        now, later = map(exact, builder.split(word))
        word = either(builder, now, exact(builder.delay(later, slots), slots)).framed(array.frame)
        # The line takes up the flight of its own wires, so only the short way decides the delay.
        line, merge = builder.network.nodes[-2:]
        line.detours, merge.detours = {(0, 0): (0, -slots)}, {(0, 0): (0, slots)}
    return word
