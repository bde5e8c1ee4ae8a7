"""What holds for every command, and for the package as pip installs it."""

import argparse
import ast
import re
import shlex
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harkje import HarkjeError, extras
from harkje.cli import COMMANDS, _parser
from harkje.cli.new import TEMPLATES

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def with_subcommands(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from with_subcommands(command)


def commands_in(text):
    """The arguments of each `harkje ...` in lines of shell."""
    for line in text.replace("\\\n", " ").splitlines():
        for command in re.findall(r"(?:^(?:\$ |example: )?|[|&] )harkje ([^|&>]*)", line):
            yield shlex.split(command, comments=True)


def is_accepted(arguments):
    try:
        _parser(arguments[0]).parse_args(arguments)
    except SystemExit as stop:
        return stop.code == 0
    return True


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example_that_the_command_accepts(name):
    for parser in with_subcommands(_parser(name)):
        assert "example: " in parser.format_help()
        assert all(map(is_accepted, commands_in(parser.epilog)))


def test_the_commands_in_the_manual_are_accepted():
    pages = [page for pattern in ("*.md", "docs/*.md", "egs/*/*.md") for page in ROOT.glob(pattern)]
    blocks = [block for page in pages for block in re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(), re.S)]
    commands = [arguments for block in blocks for arguments in commands_in(block)]
    assert len(commands) > 50
    assert [arguments for arguments in commands if not is_accepted(arguments)] == []


@pytest.mark.parametrize("option", ["--lang", "--language"])
def test_the_language_option_has_two_spellings(option):
    assert _parser("text").parse_args(["text", "a.txt", option, "fy"]).lang == "fy"
    assert _parser("data").parse_args(["data", "check", "a", option, "fy"]).language == "fy"


def test_a_missing_extra_is_named_with_the_command_that_installs_it(monkeypatch):
    assert set(extras._MODULES) == set(PYPROJECT["project"]["optional-dependencies"]) - {"test", "bench"}
    for name in extras._MODULES:
        extras.require_extra(name, "this")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(HarkjeError, match=r"the server needs the extra `serve`.* -m pip install 'harkje\[serve\]'"):
        extras.require_extra("serve", "the server")


def test_every_import_is_a_declared_dependency():
    project = PYPROJECT["project"]
    optional = [line for name in extras._MODULES for line in project["optional-dependencies"][name]]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"] + optional}
    modules = set()
    for path in [*ROOT.glob("harkje/**/*.py"), *ROOT.glob("local/*.py"), *ROOT.glob("egs/*/local/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                modules.update(name.partition(".")[0] for name in names)
    providers = packages_distributions()
    foreign = modules - sys.stdlib_module_names - {"harkje", "pydantic_core"}  # pydantic pins its core
    assert {name for name in foreign if not declared & set(map(canonicalize_name, providers[name]))} == set()


def test_the_wheel_carries_the_recipes_that_new_copies():
    carried = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert {f"egs/{name}/recipe.yaml" for name in TEMPLATES} <= set(carried)
