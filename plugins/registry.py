"""Finds plugins by entry point, and imports each only when it is asked for."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from plugins.contracts import (
    CONTRACT_VERSION,
    MAX_INDEX_DIMENSIONS,
    Descriptor,
    Metric,
    MissingExtra,
    Plugin,
    PluginError,
)

P = TypeVar("P", bound=Plugin)


class Registry(Generic[P]):
    """The plugins of one kind. `check` raises if an object is not a usable plugin of that kind."""

    def __init__(self, kind: str, points: list[EntryPoint], check: Callable[[object], P]) -> None:
        self._kind = kind
        self._check = check
        self._loaded: dict[str, P] = {}
        self._claims: dict[str, list[EntryPoint]] = {}
        for point in sorted(points, key=lambda point: point.name):
            self._claims.setdefault(point.name, []).append(point)

    def get(self, name: str) -> P:
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def working(self) -> dict[str, P]:
        plugins = {}
        for name in self._claims:
            with suppress(PluginError):
                plugins[name] = self.get(name)
        return plugins

    def failures(self) -> dict[str, str]:
        failures = {}
        for name in self._claims:
            try:
                self.get(name)
            except MissingExtra:
                continue
            except PluginError as error:
                failures[f"{self._kind} {name}"] = str(error)
        return failures

    def _load(self, name: str) -> P:
        title = f"The {self._kind} {name!r}"
        if name not in self._claims:
            raise PluginError(f"{title} is not installed. Choose from: {', '.join(self._claims)}.")
        if len(self._claims[name]) > 1:
            claims = " and by ".join(sorted(point.value for point in self._claims[name]))
            raise PluginError(f"{title} is claimed by {claims}. Uninstall all but one.")
        try:
            plugin = self._check(self._claims[name][0].load()())
            if plugin.name != name:
                raise ValueError(f"it calls itself {plugin.name!r}")
            if plugin.contract != CONTRACT_VERSION:
                raise ValueError(f"it is for contract {plugin.contract}, not {CONTRACT_VERSION}")
        except MissingExtra:
            raise
        except Exception as error:  # a plugin's import may raise anything
            raise PluginError(f"{title} is broken: {type(error).__name__}: {error}") from error
        return plugin


def checked_descriptor(plugin: object) -> Descriptor:
    if not isinstance(plugin, Descriptor):
        raise TypeError("it is not a subclass of Descriptor")
    for attribute in ("version", "default_metric"):
        if not isinstance(getattr(plugin, attribute, None), str):
            raise TypeError(f"its {attribute} is not a string")
    if plugin.dimensions < 1 or not 1 <= plugin.index_dimensions <= MAX_INDEX_DIMENSIONS:
        raise ValueError(f"its index vector must have 1 to {MAX_INDEX_DIMENSIONS} dimensions")
    if plugin.index_distance not in ("l1", "l2", "cosine"):
        raise ValueError(f"its index_distance is {plugin.index_distance!r}, not l1, l2 or cosine")
    if plugin.previous is not None:
        previous = checked_descriptor(plugin.previous)
        if previous.name != plugin.name or previous.version == plugin.version:
            raise ValueError("its previous must have the same name and another version")
    return plugin


def checked_metric(plugin: object) -> Metric:
    if not isinstance(plugin, Metric):
        raise TypeError("it is not a subclass of Metric")
    return plugin


@cache
def _registries() -> tuple[Registry[Descriptor], Registry[Metric]]:
    points = entry_points()
    descriptor_points = list(points.select(group="imgsim_site.descriptors"))
    metric_points = list(points.select(group="imgsim_site.metrics"))
    return (
        Registry("descriptor", descriptor_points, checked_descriptor),
        Registry("metric", metric_points, checked_metric),
    )


def descriptor(name: str) -> Descriptor:
    """Raises PluginError if it is unknown, broken, claimed twice or lacks its extra.

    "name@version" asks for one version, which may be the plugin's `previous`.
    """
    name, _, version = name.partition("@")
    plugin = in_version(name, version) if version else _registries()[0].get(name)
    if plugin is None:
        raise PluginError(f"The descriptor {name!r} does not offer the version {version!r}.")
    return plugin


def in_version(name: str, version: str) -> Descriptor | None:
    newest = _registries()[0].get(name)
    return next((one for one in (newest, newest.previous) if one and one.version == version), None)


def metric(name: str) -> Metric:
    """Raises PluginError as `descriptor` does."""
    return _registries()[1].get(name)


def metric_for(descriptor: Descriptor, name: str | None = None) -> Metric:
    """The named metric, or the descriptor's default. Raises PluginError if it does not fit."""
    chosen = metric(name or descriptor.default_metric)
    if not chosen.fits(descriptor):
        fitting = ", ".join(name for name, other in metrics().items() if other.fits(descriptor))
        raise PluginError(
            f"The metric {chosen.name!r} does not fit the descriptor {descriptor.name!r}. "
            f"Choose from: {fitting}."
        )
    return chosen


def descriptors() -> dict[str, Descriptor]:
    """All that load, by name."""
    return _registries()[0].working()


def metrics() -> dict[str, Metric]:
    """All that load, by name."""
    return _registries()[1].working()


def failures() -> dict[str, str]:
    """Why each broken plugin did not load, by kind and name. A missing extra is not a failure."""
    descriptor_registry, metric_registry = _registries()
    return descriptor_registry.failures() | metric_registry.failures()
