"""All that a plugin imports. It needs no Django; docs/plugins.md is the tutorial."""

from descriptors.arrays import Array
from descriptors.features import Features
from descriptors.picture import Picture, resized, within
from plugins.conformance import DescriptorConformance, MetricConformance
from plugins.contracts import CONTRACT_VERSION, Descriptor, Metric, MissingExtra, Pair, PluginError

__all__ = [
    "CONTRACT_VERSION",
    "Array",
    "Descriptor",
    "DescriptorConformance",
    "Features",
    "Metric",
    "MetricConformance",
    "MissingExtra",
    "Pair",
    "Picture",
    "PluginError",
    "resized",
    "within",
]
