"""The plugin contracts, their registry, the built-in plugins and the tasks of the pool."""
