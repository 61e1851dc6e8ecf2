"""`lifecircuit info` on a source."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lifecircuit.cli.output import print_facts, print_json, print_table, say
from lifecircuit.cli.summary import memory_facts, memory_json, word_facts, words_json

if TYPE_CHECKING:
    from lifecircuit.estimate import Contents
    from lifecircuit.netlist.nodes import Netlist

_MOST_ROWS = 40  # of instances; past this, the deepest are added to those that hold them


def report(netlist: Netlist, as_json: bool) -> None:
    from lifecircuit.estimate import estimate

    found = estimate(netlist)
    total, delay = found.total, "clock" if netlist.is_sequential else "settle"
    inputs, outputs = (
        {name: len(bus) for name, bus in ports.items()}
        for ports in (netlist.inputs, netlist.outputs)
    )
    if as_json:
        guess = {"area": found.area, "clock": None, "settle": None, "seconds": found.seconds}
        print_json(
            {
                "name": netlist.name,
                "inputs": inputs,
                "outputs": outputs,
                **_contents_json(total),
                "depth": found.depth,
                **words_json(found.serial),
                "instances": {name: _contents_json(own) for name, own in found.instances.items()},
                "estimate": guess | {delay: found.delay},
            }
        )
        return
    minutes = found.seconds >= 120
    print_facts(
        [
            ("design", netlist.name),
            ("ports", f"{sum(inputs.values()):,} bits in, {sum(outputs.values()):,} out"),
            ("gates", f"{total.gates:,} before optimisation, {found.depth:,} deep"),
            ("registers", f"{total.register_bits:,} bits"),
            *word_facts(found.serial),
            *memory_facts(total.memories),
            ("area", f"about {found.area:,} cells, without a panel"),
            (delay.replace("settle", "settles in"), f"about {found.delay:,} generations"),
            (
                "compiles in",
                f"about {found.seconds // 60} min" if minutes else f"about {found.seconds} s",
            ),
        ]
    )
    if len(found.instances) > 1:
        say()
        _print_instances(netlist.name, found.instances)


def _contents_json(contents: Contents) -> dict[str, Any]:
    memories = memory_json(contents.memories)
    return {"gates": contents.gates, "register_bits": contents.register_bits, "memories": memories}


def _print_instances(top: str, instances: dict[str, Contents]) -> None:
    """A tree in which each row counts the instances inside it too."""
    totals: dict[tuple[str, ...], list[int]] = {}
    for name, own in instances.items():
        path = tuple(name.split(".")) if name else ()
        for length in range(len(path) + 1):
            row = totals.setdefault(path[:length], [0, 0, 0])
            for column, count in enumerate((own.gates, own.register_bits, own.memory_bits)):
                row[column] += count
    depths = sorted(map(len, totals))
    deepest = max(depths[_MOST_ROWS] - 1, 1) if len(depths) > _MOST_ROWS else depths[-1]
    shown = [path for path in totals if len(path) <= deepest]
    names = ["  " * len(path) + (path[-1] if path else top) for path in shown]
    width = max(map(len, [*names, "instance"]))
    rows = (
        [name.ljust(width), *(f"{count:,}" for count in totals[path])]
        for name, path in zip(names, shown, strict=True)
    )
    print_table(["instance".ljust(width), "gates", "register bits", "memory bits"], rows)
    if len(shown) < len(totals):
        say("\n--json lists every instance.")
