"""Taking the key out of what a server says, however the server has escaped it."""

import re
from functools import cache
from html.entities import html5

from palace_gym.methods.models.endpoint import KEY_VARIABLE, read_key


def without_key(text: str, variable: str = KEY_VARIABLE) -> str:
    key = read_key(variable)
    return re.sub("".join(map(_spellings, key)), "[key]", text) if key else text


@cache
def _spellings(character: str) -> str:
    """A pattern for it as JSON, Python, an address or a web page writes it, also when escaped again."""
    code = ord(character)
    names = [name for name, meaning in html5.items() if meaning == character and name.endswith(";")]
    entities = "|".join([f"#0*{code};", f"#x0*{code:x};", *names])
    coded = rf"\\{{1,4}}(?:u00|x){code:02x}|%(?:25)*{code:02x}|&(?:amp;)*(?:{entities})"
    plain = character if character.isalnum() else rf"\\{{0,7}}{re.escape(character)}"
    return rf"(?:(?i:{coded})|{plain}{'|[+]' if character == ' ' else ''})"
