import pytest

from lifecircuit import api
from lifecircuit.frontend.load import parse_design
from lifecircuit.layout.floor import Floor
from lifecircuit.logic.aig import from_netlist
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.prepare import prepare
from lifecircuit.options import Options
from lifecircuit.prove.prover import prove


@pytest.fixture(scope="session")
def confirm():
    """`confirm(circuit)` proves it, and simulates its cells against the source."""

    def check(circuit, vectors=16):
        verification = api.verify(circuit, vectors=vectors)
        assert verification, str(verification)
        verdict = prove(circuit)
        assert verdict, str(verdict)

    return check


@pytest.fixture(scope="session")
def floor():
    """`floor(text)` maps HDL, without the optimiser, and chooses its blocks."""

    def make(text, blocks=(), bare=True):
        netlist, options = parse_design(text).netlist, Options(bare=bare)
        prepared = prepare(netlist, options)
        mapper = Mapper(netlist, prepared, from_netlist(prepared.logic()), options)
        return Floor(mapper.cover(blocks), None if bare else netlist.displays)

    return make
