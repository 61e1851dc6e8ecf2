"""The and-inverter graph and its SAT sweeper, which the optimiser and the prover share."""
