"""The public names, commands and flags. `python tests/promises/interface.py` adds new ones to the list."""

import inspect
import json
from importlib import import_module
from pathlib import Path

import typer

import palace_gym
from palace_gym.cli.main import app

LIST = Path(__file__).with_name("interface.json")
PUBLIC = ("palace_gym", "palace_gym.conformance", "palace_gym.memory")


def promised():
    return {name: words.split() for name, words in json.loads(LIST.read_text()).items()}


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


def still_works(before, now):
    """Whether every call that fitted `before` fits `now`."""
    (placed, named), (placed_now, named_now) = _split(before), _split(now)
    needed = [word for word in now if not word.endswith("=") and not word.startswith("*")]
    return (
        placed_now[: len(placed)] == placed
        and {*named} <= {*placed_now, *named_now}
        and {*needed} <= {*before}
    )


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
    names = {name for kind in ours for name in vars(kind) if not name.startswith(("_", "model_"))}
    return [(name, getattr(thing, name)) for name in sorted(names)]


def _parameters(thing):
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception | int)):
        return []
    words = []
    for each in inspect.signature(thing).parameters.values():
        if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) and "*" not in words:
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(stars + each.name + ("" if each.default is each.empty else "="))
    return [word for word in words if word != "self"]


if __name__ == "__main__":
    kept = promised()
    kept |= {name: now for name, now in offered().items() if still_works(kept.get(name, now), now)}
    LIST.write_text(json.dumps({name: " ".join(kept[name]) for name in sorted(kept)}, indent=0) + "\n")
