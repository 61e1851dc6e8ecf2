from lifecircuit.frontend.load import parse_design
from lifecircuit.logic.aig import AigBuilder, from_netlist
from lifecircuit.optimise.addresses import untangle_addresses

SOURCE = """module m(a, write) -> (y) {
    mem bits[2][1] = [0, 1];
    if (write) bits[a] <= 1;
    y = bits[a];
}"""


def test_an_address_stops_reading_its_own_data():
    netlist = parse_design(SOURCE).netlist
    source = from_netlist(netlist)
    builder = AigBuilder(source.inputs)
    a, _, data = builder.inputs()
    builder.aig.outputs = list(source.outputs)
    builder.aig.outputs[1] = builder.either(builder.both(a, data), builder.both(a, data ^ 1))
    assert untangle_addresses(builder.aig, source, netlist).outputs == source.outputs
