"""Finds work that was copied, with the evidence. It changes no score."""
