"""Random designs around a memory, for tests and benchmarks."""

from __future__ import annotations

import random

from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.nodes import Bus, Netlist


def random_memory(seed: int, most_words: int = 70, most_width: int = 7) -> Netlist:
    """A RAM or ROM `m`. Its addresses may be too wide, shared, or taken from a register."""
    draw, builder = random.Random(seed), Builder(f"memory{seed}")
    width, depth = draw.randint(1, most_width), draw.randint(2, most_words)
    writes = draw.choice((0, 1, 1, 1, 2)) if depth < 8 else draw.choice((0, 1, 1, 1))
    start = [draw.getrandbits(width) for _ in range(depth)]
    builder.memory("m", width, start, stored=not writes)
    addresses: list[Bus] = []

    def address(name: str) -> Bus:
        lines = builder.input(name, (depth - 1).bit_length() + (draw.random() < 0.25))
        if draw.random() < 0.3:
            held = builder.register(f"held_{name}", len(lines), draw.getrandbits(len(lines)))
            builder.set_next(f"held_{name}", lines)
            lines = held
        addresses.append(lines)
        return lines

    words = [builder.read("m", address(f"from{port}")) for port in range(draw.randint(1, 3))]
    for port, word in enumerate(words):
        builder.output(f"word{port}", word)
    for port in range(writes):
        to = draw.choice(addresses) if draw.random() < 0.5 else address(f"to{port}")
        data, mask = builder.input(f"data{port}", width), None
        if draw.random() < 0.3:
            data = tuple(map(builder.xor, data, draw.choice(words)))
        if draw.random() < 0.4:
            lanes, cut = builder.input(f"lanes{port}", 2), draw.randrange(width)
            mask = [lanes[bit > cut] for bit in range(width)]
        builder.write("m", builder.input(f"write{port}")[0], to, data, mask)
    return builder.finish()
