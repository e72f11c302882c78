"""Numbers for terms, and each text's terms, kept so that a new index need not read everything again."""

from typing import NamedTuple

from palace_gym.memory.text.dates import TIME_WORDS
from palace_gym.memory.text.terms import terms


class Text(NamedTuple):
    terms: list[int]
    tells_time: bool


class Lexicon:
    def __init__(self, language: str) -> None:
        self.language = language
        self.number: dict[str, int] = {}
        self._read: dict[str, Text] = {}

    def read(self, text: str) -> Text:
        if text not in self._read:
            numbers = [self.number.setdefault(term, len(self.number)) for term in terms(text, self.language)]
            self._read[text] = Text(numbers, bool(TIME_WORDS.search(text.lower())))
        return self._read[text]
