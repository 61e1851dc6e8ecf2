"""Prove that timed logic does what the source says, on time."""

from __future__ import annotations

from math import inf, lcm

from lifecircuit.circuit.model import PortMap
from lifecircuit.machine.network import TimedNetwork
from lifecircuit.machine.state import Home
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.prove.clock import find_rings
from lifecircuit.prove.edges import check_latencies, check_levels
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.induction import Induction
from lifecircuit.prove.outputs import check_outputs, given_inputs
from lifecircuit.prove.pulses import without_catchers
from lifecircuit.prove.simulation import Simulation, in_order, latch_feeders
from lifecircuit.prove.source import Source
from lifecircuit.prove.waves import FOREVER


def find_homes(logic: TimedNetwork, ports: PortMap, netlist: Netlist) -> tuple[Home, ...]:
    """Where the state of a clocked pattern lives, without proving it. Raises ProofStopped.

    It does check that the memories hold their start values. Nothing else in a proof reads those.
    """
    logic = logic.folded()
    source = Source(netlist, logic, inf)
    return Induction(logic, ports, source, (ports.clock or ports.period) // ports.period).homes()


def check_logic(
    logic: TimedNetwork, ports: PortMap, netlist: Netlist, time_limit: float
) -> Finding:
    try:
        logic = logic.folded()
        source = Source(netlist, logic, time_limit)
        if ports.clock is None:
            if logic.memories:
                raise unproved("the pattern has a memory but no clock")
            _check_combinational(logic, ports, source)
            check_latencies(logic, ports)
            return Finding("proved", "the outputs equal the source's, and settle in time")
        if not 0 <= ports.settle <= ports.clock or ports.clock < ports.period:
            raise unproved("the port map's settling time is longer than its clock period")
        check_levels(ports)
        switched = without_catchers(logic, ports, source.functions)
        induction = Induction(switched, ports, source, ports.clock // ports.period)
        induction.check()
        message = "outputs and state follow the source in every cycle, in time"
        return Finding("proved", message, homes=induction.homes() if switched is logic else None)
    except ProofStopped as stopped:
        return stopped.finding


def _check_combinational(logic: TimedNetwork, ports: PortMap, source: Source) -> None:
    """Inputs are unknown before some slot and variables from then on. So is all that they reach.

    That slot may be any of a frame. But inputs that are steady from an earlier slot are steady from
    this one too, so each simulation also serves the earlier slots for which it ends in time.
    """
    rings = find_rings(logic, source.functions, ports.frame // ports.period)
    groups, step = in_order(logic.gates, logic.gates.keys() - rings.keys()), source.any_step()
    feeders = latch_feeders(logic.gates, groups)
    now = lcm(*map(len, rings.values())) - 1
    while now >= 0:
        run = Simulation(logic.gates, source.functions, 0, FOREVER, rings=rings, feeders=feeders)
        run.waves = given_inputs(logic, source, now, FOREVER)
        for group in groups:
            run.waves |= run.solve(group)
        settled = check_outputs(logic, ports, source, step, run, now, FOREVER)
        now = settled - ports.settle // ports.period - 1
