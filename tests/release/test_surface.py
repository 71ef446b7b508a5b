"""A program that followed a release's manual keeps working."""

import re
from importlib import import_module

import pytest

from assetpilot import __version__
from checks import surface
from checks.references.markdown import DOCS
from tests.release.conftest import FILES


def test_every_earlier_release_is_recorded():
    changelog = (DOCS.parent / "CHANGELOG.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^## (.*)", changelog, re.MULTILINE)) - {__version__} == FILES.keys() - {__version__}


def is_asked_of_old_programs(path, taken):
    """They never send an object that is new, so what it requires is nothing to them."""
    parent = path.rpartition(".")[0]
    return not parent or parent in taken


def lost(old, new):
    found = {}
    for name, items in old.items():
        now = set(new.get(name, ()))
        if name not in new:
            found[name] = "all"
        elif name.endswith(surface.NEEDS):
            taken = old.get(name.removesuffix(surface.NEEDS) + " takes", ())
            found[name] = {path for path in now - set(items) if is_asked_of_old_programs(path, taken)}
        else:
            found[name] = set(items) - now
    return {name: items for name, items in found.items() if items}


def test_every_route_flag_setting_and_tool_input_is_still_there(release):
    assert lost(release["outside"], surface.outside()) == {}


def test_a_loss_or_a_new_demand_would_be_noticed():
    old = {"a takes": ["x", "y"], "a needs": ["x"], "b takes": []}
    assert lost(old, {"a takes": ["x", "z"], "a needs": ["x", "z"]}) == {
        "a takes": {"y"},
        "a needs": {"z"},
        "b takes": "all",
    }


def test_a_demand_within_an_object_counts_unless_the_object_is_new_and_optional():
    old = {"a takes": ["x", "x.y"], "a needs": []}
    new = {"a takes": ["x", "x.y", "v", "v.w", "u", "u.w"], "a needs": ["x.y", "v.w", "u", "u.w"]}
    assert lost(old, new) == {"a needs": {"x.y", "u"}}


def still_callable(old, new):
    """Whether every call that fitted the old parameters fits the new ones."""
    if old is None or new is None:
        return old == new
    was_required = {name.strip("*") for name in old if not name.endswith("=")}
    is_required = {name.strip("*") for name in new if not name.endswith("=")}
    old_order, new_order = ([name.strip("=") for name in each if name[0] != "*"] for each in (old, new))
    all_kept = {name.strip("*=") for name in old} <= {name.strip("*=") for name in new}
    return all_kept and is_required <= was_required and new_order[: len(old_order)] == old_order


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        (["a", "b=", "*c="], True),
        (["a=", "b=", "d=", "*e=", "*c="], True),
        (["a", "b", "*c="], False),
        (["a", "d=", "b=", "*c="], False),
        (["a", "*b=", "*c="], False),
        (["a", "b="], False),
        (["a", "b=", "*c=", "*d"], False),
        (None, False),
    ],
)
def test_a_changed_signature_would_be_noticed(new, fits):
    assert still_callable(["a", "b=", "*c="], new) is fits


@pytest.fixture(scope="module")
def python_names():
    return surface.python_names()


def test_every_public_python_name_is_still_there(release, python_names):
    assert [name for name in release["python"] if name not in python_names] == []
    assert [name for name, old in release["python"].items() if not still_callable(old, python_names[name])] == []


def test_the_public_names_are_marked_and_are_those_of_the_manual(python_names):
    public = {(module, name) for module, names in surface.PUBLIC_NAMES.items() for name in names}
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md") if page.name != "contributing.md")
    imports = re.findall(r"^from (assetpilot\S*) import (.+)", manual, re.MULTILINE)

    assert {module: import_module(module).__all__ for module in surface.PUBLIC_NAMES} == surface.PUBLIC_NAMES
    assert set() < {(module, name) for module, names in imports for name in names.split(", ")} <= public
    assert [name for _, name in public if not re.search(rf"\b{name}\b", manual)] == []
    assert {*(f"{module}:{name}" for module, name in public), *surface.PUBLIC_METHODS} <= python_names.keys()
