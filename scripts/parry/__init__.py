"""The parts of scripts/reproduce_parry.py."""
