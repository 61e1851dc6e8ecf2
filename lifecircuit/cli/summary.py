"""The figures of a pattern, as `compile` and `info` print them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lifecircuit.circuit.model import Compiled, PortMap
    from lifecircuit.life.pattern import Pattern
    from lifecircuit.life.quadtree import Quadtree
    from lifecircuit.memory.forms import Plan
    from lifecircuit.netlist.operations import SerialParts

UNSETTLED = " (may not have settled)"  # follows such a value


def size_json(pattern: Pattern | Quadtree) -> dict[str, Any]:
    box = pattern.box
    width, height = (box.width, box.height) if box else (0, 0)
    return {
        "generation": pattern.generation,
        "population": pattern.population,
        "box": box and list(box),
        "width": width,
        "height": height,
        "area": width * height,
    }


def size_facts(pattern: Pattern | Quadtree) -> list[tuple[str, str]]:
    box = pattern.box
    facts = [
        ("box", f"{box.width:,} x {box.height:,} = {box.area:,} cells" if box else "empty"),
        ("population", f"{pattern.population:,}"),
    ]
    return facts + [("generation", f"{pattern.generation:,}")] * bool(pattern.generation)


def timing_facts(ports: PortMap) -> list[tuple[str, str]]:
    facts = [("settles in", f"{ports.settle:,} generations")]
    if ports.clock:
        facts.append(("clock", f"{ports.clock:,} generations"))
    return facts


def word_facts(serial: SerialParts | None) -> list[tuple[str, str]]:
    facts = [("words", str(serial or "parallel: a lane for each bit"))]
    registers = ", ".join(serial.registers if serial else ())
    return facts + [("serial registers", registers)] * bool(registers)


def words_json(serial: SerialParts | None) -> dict[str, Any]:
    return {"serial": serial and asdict(serial) | {"operations": dict(serial.operations)}}


def memory_facts(plans: Iterable[Plan]) -> list[tuple[str, str]]:
    return [("memory", f"{plan.memory.name}: {plan}") for plan in plans]


def built_memory_facts(compiled: Compiled) -> list[tuple[str, str]]:
    from lifecircuit.circuit.memories import describe_built

    memories = compiled.netlist.memories
    return [("memory", f"{m.name}: {describe_built(m, compiled.ports)}") for m in memories]


def memory_json(plans: Iterable[Plan]) -> dict[str, Any]:
    return {
        plan.memory.name: {
            "words": len(plan.memory.start),
            "width": plan.memory.width,
            "read_ports": len(plan.memory.reads),
            "write_ports": len(plan.memory.writes),
            "form": plan.form.value,
        }
        for plan in plans
    }
