"""Notes kept as a palace: ingest, recall, reliability and learning."""

from palace_gym.memory.evaluation import EvidenceFinder, evaluate
from palace_gym.memory.ingest.readers import read_notes, read_questions
from palace_gym.memory.memory import Memory
from palace_gym.memory.notes import Note, Question
from palace_gym.memory.retrieval.hits import Hit, Recall
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.placement import Location

__all__ = [
    "EvidenceFinder",
    "Hit",
    "Location",
    "Memory",
    "Note",
    "Question",
    "Recall",
    "Settings",
    "evaluate",
    "read_notes",
    "read_questions",
]
