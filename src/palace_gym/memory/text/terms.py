"""The terms by which a memory is found. Memories and questions are read alike."""

import re
import unicodedata
from functools import cache, lru_cache

import Stemmer

from palace_gym.memory.text.languages import FUNCTION_WORDS, OTHER_FUNCTION_WORDS, language_of_word
from palace_gym.memory.text.words import ACCENTS, LETTER, UNSPACED, USER_PREFIX, folded, stem, words

_LONGEST_SYMBOL = 2  # letters: AB- is not AB, but Disney+ is also Disney

_TOKEN = re.compile(
    rf"[{UNSPACED}]+"
    r"|(?:(?<![^\s(\[])[-.])?"  # -1, .NET
    rf"{LETTER}+(?:(?<=\d)[.:]\d+)*(?:'{LETTER}+)*"  # 1.12, don't
    r"(?:\+\+|[+#](?!\w)|[-*](?![\w*-]))?"  # C++, C#, A-, A*
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_PARTS = re.compile(r"([-.]?)(.+?)(\+\+|[-+#*]?)$")
_CLITIC = re.compile(r"^\w+n't$|'(s|m|d|ll|re|ve)$")
_SPELLED_MINUS = re.compile(r"\bminus (?=\d)")
_SIGNS = str.maketrans("’−♯", "'-#")
_BEFORE_A_NAME = ("is", "was", "does", "did", "has", "about", "with", "to", "of", "for", "by", "in", "ask")
_WRITTEN_AS_A_NAME = re.compile(
    r"\b(?=[A-Zamw])(?:"
    r"(?<=[\w,;] )(?!I\b)[A-Z][a-z]*\b(?!'t|[-+#])"  # ask Will; vitamin A
    r"|[A-Z]{2,}\b"  # IT, US
    r"|(?:Will|May)\b(?! (?:I|you|he|she|it|we|they|the|an?|this|that|there|my|y?our|be)\b)"
    rf"|(?:will|may)\b(?:{'|'.join(f'(?<= {word} will)|(?<= {word} may)' for word in _BEFORE_A_NAME)})"
    r"|(?<= )a(?=[?.,!]|$))"
)


def terms(text: str, language: str) -> list[str]:
    """The stems of the words that carry meaning. `language` is that of the words in Latin letters."""
    text = _normal(text)
    found = [term for chunk in _lowered(text).split() for term in _terms_in(chunk, language)]
    if language == "english" and not text.isupper():
        names = map(str.lower, _WRITTEN_AS_A_NAME.findall(text))
        found += [name for name in names if name in FUNCTION_WORDS[language]]
    return found


def question_terms(question: str, language: str) -> list[str]:
    """Each once. A question of function words alone may be asking for a name: "the who"."""
    return list(dict.fromkeys(terms(question, language) or words(question)[-1:]))


def _normal(text: str) -> str:
    """Accents stay on their letters, since a stemmer needs them."""
    if text.isascii():
        return text
    return ACCENTS.sub("", unicodedata.normalize("NFKC", text)).translate(_SIGNS)


def _lowered(text: str) -> str:
    text = text.casefold().replace("i\u0307", "i")  # Turkish İ
    if "user:" in text or "minus " in text:
        text = _SPELLED_MINUS.sub("-", USER_PREFIX.sub("", text))
    return text


@lru_cache(maxsize=2**17)
def _terms_in(chunk: str, language: str) -> tuple[str, ...]:
    return tuple(term for token in _TOKEN.findall(chunk) for term in _terms_of(token, language))


def _terms_of(token: str, language: str) -> tuple[str, ...]:
    if _UNSPACED.match(token):
        return tuple(words(token))
    prefix, body, sign = _PARTS.findall(token)[0]
    if body[0].isdigit():
        return (prefix + folded(body),) if "'" not in body else tuple(words(body)[:1])
    is_short = len(body) <= _LONGEST_SYMBOL
    if sign and sign != "*" and is_short:
        return (body + sign,)
    if language == "english":
        body = _CLITIC.sub("", body)
    stems = tuple(stem_in(word, language) for word in body.split("'") if _carries_meaning(word, language))
    if prefix == "." or sign in ("+", "++", "#") or (sign and is_short):
        return (*stems, token.lstrip("-"))
    return stems


def _carries_meaning(word: str, language: str) -> bool:
    plain = folded(word)
    return bool(plain) and plain not in FUNCTION_WORDS.get(language, ()) and plain not in OTHER_FUNCTION_WORDS


def stem_in(word: str, language: str) -> str:
    language = language_of_word(word, language)
    return stem(folded(word)) if language == "english" else folded(_stemmer(language).stemWord(word) or word)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language)
