"""Rewrites a netlist so that the memories left in it are single bits of those stored in loops."""

from __future__ import annotations

from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.memory.arrays import copies_of
from lifecircuit.memory.forms import Form, Plan, choose_form
from lifecircuit.memory.masks import masked_bit, with_masks
from lifecircuit.memory.screen import ScreenPlan, as_built, with_screen_port
from lifecircuit.netlist.gates import GATE_ARITY, ONE, ZERO, Gates
from lifecircuit.netlist.memories import expand_memories
from lifecircuit.netlist.nodes import Bus, Memory, Netlist, NodeId, Op, ReadPort, WritePort
from lifecircuit.netlist.rewrite import remove_dead_logic, renumber, replace_reads

MAX_WORDS, MAX_BITS = 1 << 14, 1 << 19
MAX_TOTAL_BITS = 2 * MAX_BITS  # room for a ROM and a RAM of the largest size
_GATE_AREA = 4000  # cells, for a gate of a netlist that is yet to be optimised
_COSTLY = 2  # times the area of loops, from which a warning gives the figure
_LONGEST_TABLE = 256  # words; a ROM no longer than this is usually meant as logic
_ONE_WRITE = "put the writes in branches of one `if`, or give them one address"


def _plan(memory: Memory, clocked: bool, around: int = 0) -> Plan:
    return ScreenPlan(memory, Form.LOOPS) if memory.screen else choose_form(memory, clocked, around)


def plan_memories(netlist: Netlist) -> tuple[Plan, ...]:
    """Each is planned alone first, to tell the others how large it is."""
    clocked = netlist.is_sequential
    memories = [built for memory in with_masks(netlist) for built in as_built(memory)]
    areas = [_plan(memory, clocked).area for memory in memories]
    whole = _GATE_AREA * sum(node.op in GATE_ARITY for node in netlist.nodes) + sum(areas)
    pairs = zip(memories, areas, strict=True)
    return tuple(_plan(memory, clocked, whole - own) for memory, own in pairs)


def check_memories(netlist: Netlist) -> None:
    """Refuse a memory that is larger than any that has been laid out, or too many of them."""
    for memory in with_masks(netlist):
        if memory.screen and len(memory.writes) > 1:
            message = f"the screen `{memory.name}` has several writes that may happen together"
            raise LifeCircuitError(message, memory.span, _ONE_WRITE)
        words, copies = len(memory.start), copies_of(memory)
        if words > (most := min(MAX_WORDS, MAX_BITS // (memory.width * copies))):
            ports = f" with {len(memory.reads)} read ports" * (copies > 1)
            ports += " and writes of part of a word" * (copies > 1 and memory.masked)
            raise LifeCircuitError(
                f"`{memory.name}` has {words:,} words of {memory.width} bits, "
                f"and at most {most:,} of those can be laid out{ports}",
                memory.span,
                f"a memory holds up to {MAX_WORDS:,} words and {MAX_BITS >> 13} KiB"
                + f", and this one needs {copies} copies" * (copies > 1)
                + "; make it smaller, or divide it into several",
            )
    if (bits := sum(len(m.start) * m.width for m in netlist.memories)) > MAX_TOTAL_BITS:
        raise LifeCircuitError(
            f"the memories of `{netlist.name}` hold {bits:,} bits, "
            f"and at most {MAX_TOTAL_BITS:,} ({MAX_TOTAL_BITS >> 13} KiB) can be laid out",
            hint="make them smaller",
        )


def column_name(memory: Memory, bit: int) -> str:
    return f"bit {bit} of {memory.name}"


def warn_of_fall_backs(plans: tuple[Plan, ...]) -> None:
    for plan in (plan for plan in plans if not plan.memory.screen):
        memory = plan.memory
        hoped = choose_form(replace(memory, writes=memory.writes[:1]), clocked=True)
        if hoped.form is plan.form:
            continue
        ratio = plan.area / hoped.area
        cost = f", at up to {ratio:.0f} times the area of glider loops" * (ratio >= _COSTLY)
        if memory.writes:
            cause = f"`{memory.name}` has {len(memory.writes)} writes that may happen together"
            hint = _ONE_WRITE
            if memory.stored:
                raise LifeCircuitError(f"{cause}, so it cannot be stored", memory.span, hint)
            warn(f"{cause}, so it is built from registers{cost}", memory.span, hint)
        elif cost and len(memory.start) > _LONGEST_TABLE:
            message = f"the design has no clock, so `{memory.name}` is built from logic{cost}"
            warn(message, memory.span, "declare it `stored mem`, which gives the design a clock")


def split_into_columns(netlist: Netlist, plans: tuple[Plan, ...]) -> Netlist:
    """Each column has its own enable, and addresses of just the bits that tell its words apart."""
    stored = {plan.memory.name for plan in plans if plan.form is Form.LOOPS}
    netlist = expand_memories(with_screen_port(netlist), lambda memory: memory.name in stored)
    if not netlist.memories:
        return netlist
    masking = Gates()
    masking.nodes = list(netlist.nodes)
    masked: dict[str, WritePort] = {}
    for memory in (memory for memory in netlist.memories if memory.writes):
        masking.span = memory.span
        for bit in range(memory.width):
            masked[column_name(memory, bit)] = masked_bit(masking, memory, bit)
    gates, reads = Gates(), dict[str, list[ReadPort]]()
    arrays = {plan.memory.name for plan in plans if plan.array}

    def read(memory: Memory, address: Bus) -> Bus:
        low = _low(memory, address)
        # An array gives 0 for any word that it lacks, if its address lines can tell that word.
        bound = 1 << len(low) if memory.name in arrays else len(memory.start)
        exists = _below(gates, address, bound)
        data = tuple(gates.add(Op.READ, low) for _ in range(memory.width))
        reads.setdefault(memory.name, []).append(ReadPort(low, data))
        return tuple(gates.and_(exists, node) for node in data)

    new = replace_reads(replace(netlist, nodes=tuple(masking.nodes)), gates, netlist.memories, read)
    columns = []
    for memory in netlist.memories:
        gates.span = memory.span
        for bit in range(memory.width):
            name, writes = column_name(memory, bit), []
            if port := masked.get(name):
                # Slots past the last word stay as they are, so the words are all the state.
                address = tuple(new[node] for node in port.address)
                near = _below(gates, address, len(memory.start))
                enable = gates.and_(new[port.enable], near)
                writes.append(WritePort(enable, _low(memory, address), (new[port.data[0]],)))
            ports = tuple(ReadPort(p.address, (p.data[bit],)) for p in reads.get(memory.name, ()))
            start = tuple(word >> bit & 1 for word in memory.start)
            columns.append(Memory(name, 1, start, ports, tuple(writes), memory.span, stored=True))
    logic = renumber(replace(netlist, memories=()), gates.nodes, new)
    return remove_dead_logic(replace(logic, memories=tuple(columns)))


def _low(memory: Memory, address: Bus) -> Bus:
    bits = (len(memory.start) - 1).bit_length()
    return (*address, *[ZERO] * bits)[:bits]


def _below(gates: Gates, bus: Bus, bound: int) -> NodeId:
    below = ZERO
    for bit, node in enumerate(bus):
        below = gates.gate(Op.OR if bound >> bit & 1 else Op.AND, gates.not_(node), below)
    return ONE if bound >> len(bus) else below
