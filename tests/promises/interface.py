"""The commands, their flags, and the names that the manual shows.

Before a release, `python tests/promises/interface.py` adds the new ones to the list. It removes none.
"""

import inspect
import json
import re
from importlib import import_module
from pathlib import Path

import typer

import palace_gym
from palace_gym.cli.main import app
from palace_gym.envs.config import Config

LIST = Path(__file__).with_name("interface.json")
ROOT = Path(__file__).parents[2]
PUBLIC = ("palace_gym", "palace_gym.conformance", "palace_gym.memory")


def promised():
    """None stands for a name that is promised without a way to call it."""
    listed = json.loads(LIST.read_text())
    return {name: None if words is None else words.split() for name, words in listed.items()}


def offered():
    """Each name with its parameters. `x=` is optional, and what follows `*` goes by name."""
    names = dict(_commands("palace", typer.main.get_command(app)))
    for module in map(import_module, PUBLIC):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            names[path] = _parameters(thing)
            if module is palace_gym or name not in palace_gym.__all__:
                names |= {f"{path}.{member}": _parameters(value) for member, value in _members(thing)}
    return names


def shown():
    """What is offered, as far as the manual's code shows it. Every flag counts, since `--help` shows it."""
    code = _code_of_the_manual()
    words = set(re.findall(r"\w+", code))
    names = {}
    for path, parameters in offered().items():
        if path.split()[0] == "palace":
            names[path] = parameters
            continue
        home = max((module for module in PUBLIC if path.startswith(f"{module}.")), key=len)
        name, _, member = path.removeprefix(f"{home}.").partition(".")
        if not (re.search(rf"(\.|`|def ){member}\b", code) if member else name in words):
            continue
        # Users are handed a View or a Result, and never build one.
        is_only_named = not member and name[0].isupper() and not re.search(rf"{name}\(|partial\({name}", code)
        names[path] = None if is_only_named else _without_unshown(parameters, words)
    return names


def lost(before, now):
    """The names that are gone, or that no longer take every call that they did."""
    return [
        name
        for name, parameters in before.items()
        if name not in now or not (parameters is None or still_works(parameters, now[name]))
    ]


def still_works(before, now):
    """Whether every call that fitted `before` fits `now`."""
    (placed, named), (placed_now, named_now) = _split(before), _split(now)
    needed = [word for word in now if not word.endswith("=") and not word.startswith("*")]
    return (
        placed_now[: len(placed)] == placed
        and {*named} <= {*placed_now, *named_now}
        and {*needed} <= {*before}
    )


def _code_of_the_manual():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    prose = "".join(page.read_text() for page in pages if page.stem not in ("architecture", "glossary"))
    examples = [file.read_text() for file in (ROOT / "examples").glob("*.py")]
    return "\n".join([*re.findall(r"```.*?```|`[^`\n]+(?:\n[^`\n]+)?`", prose, re.DOTALL), *examples])


def _without_unshown(parameters, words):
    """Optional parameters that go by name are promised one by one."""
    star = parameters.index("*") if "*" in parameters else len(parameters)
    named = [word for word in parameters[star:] if not word.endswith("=") or word[:-1] in words]
    return parameters[:star] + named


def _split(words):
    star = words.index("*") if "*" in words else len(words)
    bare = [word.rstrip("=") for word in words]
    return bare[:star], bare[star + 1 :]


def _commands(path, command):
    words = {"argument": [], "option": []}
    for each in command.params:
        mark = "" if each.required else "="
        words[each.param_type_name] += [name + mark for name in each.opts + each.secondary_opts]
    yield path, [*words["argument"], "*", *words["option"]]
    for name, child in getattr(command, "commands", {}).items():
        yield from _commands(f"{path} {name}", child)


def _members(thing):
    ours = [kind for kind in getattr(thing, "__mro__", ()) if kind.__module__.startswith("palace_gym")]
    names = {name for kind in ours for name in (*vars(kind), *inspect.get_annotations(kind))}
    return [
        (name, getattr(thing, name, None)) for name in sorted(names) if not name.startswith(("_", "model_"))
    ]


def _parameters(thing):
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception | int)):
        return []
    words = []
    is_made_by_init = inspect.isclass(thing) and {"__new__", "__init__"} <= vars(thing).keys()
    for each in inspect.signature(thing.__init__ if is_made_by_init else thing).parameters.values():
        if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) and "*" not in words:
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(stars + each.name + ("" if each.default is each.empty else "="))
    if thing in (palace_gym.BatchEnv, palace_gym.parallel_env):  # their `**options` are these
        words += _split_off_named(_parameters(Config))
    return [word for word in words if word != "self"]


def _split_off_named(words):
    return words[words.index("*") + 1 :]


if __name__ == "__main__":
    kept = promised()
    for name, now in shown().items():
        if kept.get(name) is None or (now is not None and still_works(kept[name], now)):
            kept[name] = now
    listed = {name: None if kept[name] is None else " ".join(kept[name]) for name in sorted(kept)}
    LIST.write_text(json.dumps(listed, indent=0) + "\n")
