"""The numeric core: plain functions on arrays, with no Django and no plugins."""
