"""Poses as tables in text."""
