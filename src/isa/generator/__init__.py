"""Reads the ISA description and generates C from it. See docs/isa-description.md."""
