"""Registering or checking many pictures as a background job."""
