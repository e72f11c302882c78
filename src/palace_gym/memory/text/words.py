"""Plain words, English stems and the keys of names.

Stored vectors and hashes are made of `words` and `stems`, so what those return must not change.
"""

import re
import unicodedata
from functools import lru_cache

import Stemmer

STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a about above after again against all also am an and any anything are aren as at be because been
        before being below between both but by can could couldn d did didn do does doesn doing don done down
        during each either else ever every few for from further get gets getting got had hadn has hasn have
        haven having he her here hers herself him himself his how i if in into is isn it its itself just kind
        ll m many may me might more most much must my myself no nor not now of off oh on once only or other
        others our ours ourselves out over own re really s same shall she should shouldn so some something
        such t than that the their theirs them themselves then there these they thing things this those
        through to too type under until up upon us ve very was wasn we were weren what when where whether
        which while who whom whose why will with would wouldn yeah yes yet you your yours yourself""",
    )
)

# A stemmer strips endings only, so it never joins "bought" to "buy".
_IRREGULAR = {
    form: group.split("/")[0]
    for group in re.findall(
        r"\S+",
        """become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought
        catch/caught child/children choose/chose/chosen come/came draw/drew/drawn drink/drank/drunk
        drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed feel/felt fight/fought find/found
        fly/flew/flown foot/feet forget/forgot/forgotten freeze/froze/frozen give/gave/given go/went/gone
        grow/grew/grown hear/heard hide/hid/hidden hold/held keep/kept know/knew/known lead/led learn/learnt
        lose/lost make/made man/men mean/meant meet/met mouse/mice pay/paid person/people ride/rode/ridden
        run/ran say/said see/saw/seen sell/sold send/sent shoot/shot sing/sang/sung sit/sat sleep/slept
        speak/spoke/spoken spend/spent stand/stood steal/stole/stolen swim/swam take/took/taken teach/taught
        tell/told think/thought throw/threw/thrown tooth/teeth understand/understood wake/woke wear/wore/worn
        win/won woman/women write/wrote/written""",
    )
    for form in group.split("/")
}

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul do not set every word apart with spaces.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
# Indic vowel signs are marks, which `\w` leaves out.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
LETTER = rf"(?:[^\W_{UNSPACED}]|[{_INDIC}])"
_WORD = re.compile(rf"([{UNSPACED}]+)|({LETTER}+)")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
USER_PREFIX = re.compile(r"\buser:(?=\S)")
_MEANINGFUL = re.compile(r"((?<=\d)[\W_]+(?=\d)|(?<!\w)[-.](?=\d)|(?<=\w)[-*'](?!\w)|[+<>=%$€£¥≤≥])")
_STEMMER = Stemmer.Stemmer("english")


def words(text: str) -> list[str]:
    """Lower-case words without accents. A script without spaces gives its letters and their pairs."""
    text = text.casefold()
    if "user:" in text:
        text = USER_PREFIX.sub("", text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found = []
    for unspaced, word in _WORD.findall(folded(text)):
        found += [word] if word else [*unspaced, *(unspaced[at : at + 2] for at in range(len(unspaced) - 1))]
    return found


def folded(text: str) -> str:
    """In lower case and without accents."""
    return unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def stems(text: str) -> list[str]:
    """The English stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(_IRREGULAR.get(word, word)))


def name_key(name: str) -> str:
    """What is left of a name when case and punctuation do not count. C, C++ and C# stay apart."""
    spelled = re.sub(r"(?<=\w)#(?!\w)", "sharp", name.replace("++", "plusplus"))
    return "".join(filter(_is_letter, USER_PREFIX.sub("", unicodedata.normalize("NFKC", spelled).casefold())))


def exact_key(name: str) -> str:
    """As `name_key`, but signs and what parts two digits count: room 1.12 is not room 11.2, nor A+ A-."""
    text = unicodedata.normalize("NFKC", name).replace("\u2212", "-").replace("\u2013", "-")
    pieces = _MEANINGFUL.split(text)
    pieces[::2] = map(name_key, pieces[::2])
    pieces[1::2] = (mark.strip() or " " for mark in pieces[1::2])
    return "".join(pieces)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"
