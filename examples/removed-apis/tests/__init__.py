"""Run with `python3 -m unittest` or `pytest`."""
