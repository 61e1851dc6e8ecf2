"""Chooses the frame, and the words that are serial: a minimum cut between the two forms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace

import networkx as nx

from lifecircuit.netlist.gates import Gates
from lifecircuit.netlist.operations import Product, Reduction
from lifecircuit.options import HASTE, Options
from lifecircuit.words.costs import Costs, crowding_of
from lifecircuit.words.finding import Finder
from lifecircuit.words.graph import Subject, Word, WordGraph, WordKind, varying
from lifecircuit.words.plan import SerialPlan

SHORTEST_FRAME, LONGEST_FRAME = 8, 64
_FRAMES_TRIED = 3
_SERIAL, _PARALLEL = "serial", "parallel"


def choose_words(subject: Subject, options: Options) -> SerialPlan | None:
    """The best plan that has a serial word, unless all of them had better stay parallel."""
    is_forced = options.form == "serial"
    if options.form == "parallel" or not (options.optimise or is_forced):
        return None

    def score(plan: SerialPlan) -> float:
        return Costs(plan.frame).score(plan, HASTE[options.goal])

    parallel = SerialPlan(subject, WordGraph(1), ())
    crowding = None if is_forced else crowding_of(len(parallel.gates))
    plans = (_plan(subject, frame, crowding) for frame in _frames(subject))
    best = min((plan for plan in plans if plan.words), key=score, default=None)
    if best is None or is_forced:
        return best
    return best if score(best) < score(parallel) else None


def _frames(subject: Subject) -> list[int]:
    """The widths that most of the work has. A wider word takes several lanes."""
    work, netlist = Counter[int](), subject.netlist
    for store in subject.stores:
        work[store.frame or len(store.columns)] += len(store.columns) * (len(store.reads) + 1)
    buses = [*netlist.inputs.values(), *netlist.outputs.values()]
    for bus in (*buses, *(register.state for register in netlist.registers)):
        work[len(bus)] += len(bus)
    for operation in netlist.operations:
        results = operation.bits if isinstance(operation, Reduction) else operation.results
        width = len(results) if isinstance(operation, Product | Reduction) else len(results) // 2
        work[width] += width * (len(operation.b) if isinstance(operation, Product) else 1)
    usual = [width for width, _ in work.most_common() if width <= LONGEST_FRAME]
    frames = Counter[int]()
    for width, bits in work.items():
        if width > LONGEST_FRAME:
            fitting = (n for n in usual if width % n == 0 and n >= SHORTEST_FRAME)
            width = next(fitting, -(-width // -(-width // LONGEST_FRAME)))
        frames[max(width, SHORTEST_FRAME)] += bits * (width > 2)
    return [frame for frame, bits in frames.most_common(_FRAMES_TRIED) if bits]


def _plan(subject: Subject, frame: int, crowding: float | None) -> SerialPlan:
    """Without a `crowding` to price parallel gates by, every word is serial."""
    gates = Gates()
    gates.nodes = list(subject.netlist.nodes)
    words = Finder(subject, gates, frame).find()
    subject = subject._replace(netlist=replace(subject.netlist, nodes=tuple(gates.nodes)))

    def traced(serial: Iterable[Word]) -> SerialPlan:
        kept = set(serial)
        while circular := (plan := SerialPlan(subject, words, kept)).circular():
            kept = kept - circular
        return plan

    everything = traced(words.all)
    return traced(_cheapest(everything, Costs(frame, crowding))) if crowding else everything


def _cheapest(plan: SerialPlan, costs: Costs) -> list[Word]:
    """An edge is paid for if its tail is serial and its head is not."""
    cut: nx.DiGraph[Hashable] = nx.DiGraph()
    cut.add_nodes_from([_SERIAL, _PARALLEL])

    def charge(tail: Hashable, head: Hashable, cost: float) -> None:
        paid = cut.get_edge_data(tail, head, {"capacity": 0})["capacity"]
        cut.add_edge(tail, head, capacity=paid + round(10 * cost))

    unpacked = Counter(place[:2] for place in plan.unpacked.values())
    for (word, _), count in unpacked.items():
        charge(word, _PARALLEL, costs.unpacking(count))
    for word in plan.words:
        charge(_SERIAL, word, costs.parallel(word, plan))
        charge(word, _PARALLEL, costs.serial(word, plan))
        for turned in (turned for bundle in word.operands for turned in plan.pieces[bundle].turned):
            source = turned.word
            charge(word, source, costs.packing(len(turned.slots)))
            bits = frozenset(varying(map(turned.shown, turned.slots)) - plan.unpacked.keys())
            if bits and source.kind is not WordKind.SOURCE:
                if bits not in cut:  # all readers of the same bits share their unpacking
                    charge(source, bits, costs.unpacking(len(bits)))
                cut.add_edge(bits, word)
    # Of equal cuts, this gives the one with the fewest serial words.
    _, (_, serial) = nx.minimum_cut(cut.reverse(), _PARALLEL, _SERIAL)
    return [word for word in plan.words if word in serial]
