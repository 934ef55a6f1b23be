"""Measurements of the product on a folder of photos."""
