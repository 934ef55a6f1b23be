"""Telling other systems of matches and finished batches."""
