"""Keeps optimisation from closing a loop through a memory's read port."""

from __future__ import annotations

from lifecircuit.logic.aig import FALSE, Aig, AigBuilder, cut_inputs, cut_outputs, from_netlist
from lifecircuit.netlist.nodes import Netlist


def untangle_addresses(aig: Aig, netlist: Netlist) -> Aig:
    """Cut each read address loose from read data that it did not use in the source.

    Read data is just another input to the optimiser, which may share a gate that reads it in vain.
    """
    reads = [port for memory in netlist.memories for port in memory.reads]
    if not reads:
        return aig
    written, data = from_netlist(netlist), {node for port in reads for node in port.data}
    is_data = [node in data for node in cut_inputs(netlist)]
    addresses = {node for port in reads for node in port.address}
    for output, node in enumerate(cut_outputs(netlist)):
        if node not in addresses:
            continue
        before, now = (graph.cone([graph.outputs[output]])[1:] for graph in (written, aig))
        idle = [bit and now[index] and not before[index] for index, bit in enumerate(is_data)]
        if any(idle):
            builder = AigBuilder(aig.inputs)
            inputs = builder.inputs()
            whole = builder.include(aig, inputs)
            loose = builder.include(
                aig, [FALSE if idle[n] else bit for n, bit in enumerate(inputs)]
            )
            builder.aig.outputs = [whole[literal] for literal in aig.outputs]
            builder.aig.outputs[output] = loose[aig.outputs[output]]
            builder.aig.signals = {
                name: [None if bit is None else whole[bit] for bit in bits]
                for name, bits in aig.signals.items()
            }
            aig = builder.aig.trimmed()
    return aig
