"""Reads a service's settings from `name = value` lines."""
