import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

from plugins import registry
from plugins.builtin.gist import Gist
from plugins.contracts import MissingExtra, PluginError

GIST = "plugins.builtin.gist:Gist"


class FromTheFuture(Gist):
    name = "odd"
    contract = 2


class TooLong(Gist):
    name = "odd"
    dimensions = 2001


class NumberedVersion(Gist):
    name = "odd"
    version = 1


class UnknownDistance(Gist):
    name = "odd"
    index_distance = "hamming"


class NeedsExtra(Gist):
    def __init__(self):
        raise MissingExtra("Install the extra.")


def registry_of(*claims):
    points = [EntryPoint(name, value, "imgsim_site.descriptors") for name, value in claims]
    return registry.Registry("descriptor", points, registry.checked_descriptor)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("no_such_module:Thing", "no_such_module"),
        ("builtins:dict", "not a subclass of Descriptor"),
        ("plugins.contracts:Descriptor", "abstract"),
        (GIST, "calls itself 'gist'"),
        (f"{__name__}:FromTheFuture", "contract 2"),
        (f"{__name__}:TooLong", "2000"),
        (f"{__name__}:NumberedVersion", "version"),
        (f"{__name__}:UnknownDistance", "hamming"),
    ],
)
def test_a_broken_plugin_is_named_and_does_not_stop_the_others(value, cause):
    plugins = registry_of(("odd", value), ("gist", GIST))
    assert list(plugins.working()) == ["gist"]
    assert list(plugins.failures()) == ["descriptor odd"]
    with pytest.raises(PluginError, match=f"'odd' is broken.*{cause}"):
        plugins.get("odd")


def test_a_name_claimed_twice_fails():
    with pytest.raises(PluginError, match=f"claimed by other:Gist and by {GIST}"):
        registry_of(("gist", GIST), ("gist", "other:Gist")).get("gist")


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(PluginError, match=r"'surf' is not installed\. Choose from: gist"):
        registry_of(("gist", GIST)).get("surf")


def test_a_missing_extra_fails_only_when_asked_for():
    plugins = registry_of(("gist", f"{__name__}:NeedsExtra"))
    assert plugins.working() == plugins.failures() == {}
    with pytest.raises(MissingExtra, match="Install the extra"):
        plugins.get("gist")


def test_one_plugin_loads_without_the_others_or_django():
    script = """
import sys, imgsim_site.sdk, plugins.registry
plugins.registry.descriptor("ehd")
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "plugins.builtin.ehd" in loaded
    assert not loaded & {"plugins.builtin.dcd", "django", "torch", "scipy", "numba"}
