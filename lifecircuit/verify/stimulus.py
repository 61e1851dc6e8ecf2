"""Which inputs to try, and how many fit a budget. Nothing here depends on the time of day."""

from __future__ import annotations

import random

from lifecircuit.circuit.model import Compiled

# A cautious figure for the engines, in live cells times generations.
_WORK_PER_SECOND = 6_000_000_000
_SECONDS_PER_VECTOR = 0.002
# In an array's first lap, HashLife finds little that it has seen before. In bits times generations.
_FIRST_LAP_PER_SECOND = 40_000_000
_RUN_OF_BIAS = 8  # vectors for which each bit keeps its odds


def affordable_vectors(compiled: Compiled, seconds: float) -> int:
    """How many vectors or cycles can be simulated in roughly this time; at least one."""
    ports = compiled.ports
    work = compiled.pattern.population * (ports.clock or ports.settle)
    for memory in ports.memories.values():
        bits = sum(map(len, memory.banks)) * memory.lap // ports.period
        seconds -= bits * memory.lap / _FIRST_LAP_PER_SECOND if memory.frame else 0
    return max(1, int(seconds / (work / _WORK_PER_SECOND + _SECONDS_PER_VECTOR)))


def combinational_words(bits: int, count: int, seed: int) -> list[int]:
    """Distinct input words: all of them, if `count` allows.

    They come in no order, because large jumps are what tests the settling time.
    """
    rng = random.Random(seed)
    if 1 << bits <= 2 * count:
        return rng.sample(range(1 << bits), min(count, 1 << bits))
    words = dict.fromkeys([rng.getrandbits(bits), (1 << bits) - 1, 0][:count])
    while len(words) < count:
        words.update(dict.fromkeys(_biased_run(bits, rng)[: count - len(words)]))
    return list(words)


def sequential_words(bits: int, count: int, seed: int) -> list[int]:
    rng, words = random.Random(seed), list[int]()
    while len(words) < count:
        words += _biased_run(bits, rng)
    return words[:count]


def _biased_run(bits: int, rng: random.Random) -> list[int]:
    """Fair coins would seldom hold an enable on, a reset off or a wide AND's inputs high."""
    odds = [rng.choice((0.5, 0.5, 0.125, 0.875)) for _ in range(bits)]
    return [
        sum((rng.random() < chance) << bit for bit, chance in enumerate(odds))
        for _ in range(_RUN_OF_BIAS)
    ]
