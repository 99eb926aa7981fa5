"""Runs batch jobs, times them and sums up how they went."""
