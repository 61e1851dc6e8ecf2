"""One run of a design's logic alone, with the code that steps a proved pattern."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lifecircuit.machine.cycles.lookout import Lookout, Sighting
from lifecircuit.machine.cycles.stepper import Stepper
from lifecircuit.machine.cycles.vector import Words
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.options import Progress, no_progress
from lifecircuit.run.console import Console
from lifecircuit.run.cycles import End, Hook, Until, Values, run_cycles
from lifecircuit.run.runs import REPEATING, Result, never, too_soon
from lifecircuit.run.signals import checked_inputs, checked_until, numbers


class SteppedLogic:
    """What `run_cycles` needs, over a netlist."""

    def __init__(self, netlist: Netlist):
        self.stepper, self.cycle = Stepper(netlist), 0
        self.batch = self.stepper.batch
        self._marked: Words | None = None

    def begin(self, values: Values) -> None:
        self.stepper.seek(self.cycle)
        self.stepper.set(values)

    def mark(self, anew: bool) -> None:
        self._marked = self.stepper.save().state if anew else None

    def watch(self, count: int, lookout: Lookout) -> tuple[list[Sighting], bool]:
        self.stepper.seek(self.cycle)
        found = self.stepper.watch(count, lookout, self._marked)
        self.cycle = self.stepper.cycle + 1
        return found


def run_logic(
    netlist: Netlist,
    cycles: int | None = None,
    *,
    inputs: Mapping[str, int | str] | None = None,
    until: Mapping[str, int | str] | None = None,
    hooks: Sequence[Hook] = (),
    console: Console | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Set the inputs, and let so many clock edges pass. With `until`, that is a limit."""
    values, wanted = checked_inputs(netlist, inputs or {}), checked_until(netlist, until or {})
    logic = SteppedLogic(netlist)
    console = console or Console(netlist)
    hooks = [*hooks, *console.hooks(values), *[Until(wanted)] * bool(wanted)]
    if not netlist.is_sequential or (cycles is None and all(hook.is_record for hook in hooks)):
        cycles = 0
    logic.begin(values)
    end = run_cycles(logic, None if cycles is None else cycles + 1, hooks, progress)
    if end is not End.DONE and cycles is not None:
        logic.stepper.seek(cycles)
    missed, last = "", logic.stepper.cycle
    if wanted and end is not End.DONE and not netlist.is_sequential:
        missed = never(wanted, "the outputs have settled")
    elif wanted and end is not End.DONE:
        missed = too_soon(wanted, f"cycle {last:,}")
        missed = never(wanted, REPEATING) if end is End.REPEATING else missed
    given, shown = (
        numbers(netlist, {name: logic.stepper.get(name) for name in buses}, buses)
        for buses in (netlist.inputs, netlist.outputs)
    )
    notes = (f"stopped because {REPEATING}",) * (end is End.REPEATING and cycles is None)
    cycles = last if netlist.is_sequential else None
    return Result(given, shown, cycles, () if wanted else notes, missed, console=console.text)
