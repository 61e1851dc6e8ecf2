"""Verilog and SystemVerilog: slang parses and types a design, and we turn its tree into gates."""
