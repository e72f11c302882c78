"""Every constant of recall and learning. A weight of 0 switches its part off."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from palace_gym.errors import InputError, unknown
from palace_gym.memory.text.languages import LANGUAGES

Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class Phase(NamedTuple):
    plasticity: float
    activation_kept: float
    may_grow: bool


PHASES = {
    "explore": Phase(1.0, 0.9, True),
    "inference": Phase(0.0, 0.7, False),
    "consolidate": Phase(0.2, 0.5, False),
}


def _known_language(name: str) -> str:
    if name not in ("auto", *LANGUAGES):
        raise ValueError(f"use auto or one of {', '.join(LANGUAGES)}")
    return name


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    learning: bool = True
    reliability: bool = True
    phase: Literal["explore", "inference", "consolidate"] = "explore"

    # Cues
    language: Annotated[str, AfterValidator(_known_language)] = "auto"  # of words in Latin letters
    headings: bool = True  # whether headings, titles and file names are searched
    words: Weight = 0.22
    meaning: Weight | None = None  # None leaves it to the embedder
    bm25_k1: Weight = 0.7
    bm25_b: Share = 0.4
    passage: Weight = 3.0  # the same two matches, on a drawer read together with its neighbours
    from_previous: Share = 0.6
    from_question: Share = 0.9  # in place of `from_previous`, after a drawer that asks something
    from_next: Share = 0.3
    from_two_away: Share = 0.3
    title: Weight = 0.4  # of its other matches, where the question is its heading, title or file name
    room: Weight = 0.45
    author: Weight = 3.5
    author_as_word: Share = 0.3  # what a named author's name still counts for in the text
    date: Weight = 10.0
    date_slack_days: Weight = 3.0  # things are often written down a little after they happen
    when: Weight = 2.7

    # Entity walk
    walk: Weight = 0.0
    second_hop: Weight = 0.6  # the share of its gap to the best score that a rare name lifts a drawer by
    hop_rest: Share = 0.3  # more, if it holds the question's words that the first hit lacks
    hop_title: Share = 0.2  # more, if the name is its title
    hop_sources: Count = 3
    hop_most_holders: Count = 64  # a name in more drawers than this is not rare
    second_hop_kept: Count = 64

    # Spreading activation
    similar: Weight = 0.0
    shared: Weight = 0.0  # an entity
    together: Weight = 0.0  # a hyperedge
    learned: Weight = 12.0
    cold_link_share: Annotated[float, Field(ge=0, lt=1)] = 0.1
    full_link_share: Annotated[float, Field(ge=0, lt=1)] = 0.3
    cue_count: Count = 8
    spread_depth: Annotated[int, Field(ge=0, le=10)] = 3
    transmission: Share = 0.85
    threshold: Share = 0.3  # given to each node when it is made
    max_fan: Count = 32  # a node with more links than this says little, and passes nothing on
    max_firing: Count = 32  # per hop
    energy_cap: Weight = 10.0
    working_memory: Share = 0.15
    working_slots: Count = 3
    goal_energy: Share = 0.3
    heat_bias: Weight = 0.02
    heat_diffusion: Share = 0.1

    # Time, reliability and selection
    recency: Share = 0.0  # the share of a score that fades
    fading_per_day: Weight = 0.1
    later: Share = 0.1  # the most that an earlier state falls behind, once it has given way to a later
    state_overlap: Share = 0.6  # of the shorter one's terms, that two states of one thing share
    witnesses: bool = True  # whether others who say the same, or otherwise, count in T, I and F
    question_penalty: Share = 0.1  # for a drawer that ends by asking, and is followed by a reply
    doubt_penalty: Share = 0.4
    raw_similarity: bool = False
    diversity: Share = 0.0

    # Ingest
    structure_weight: Share = 0.85
    content_weight: Share = 0.55
    together_weight: Share = 0.75
    min_confidence: Share = 0.7
    similar_count: Annotated[int, Field(ge=0, le=100)] = 3
    min_similarity: Share = 0.5
    supersede_similarity: Share = 0.92
    closet_size: Annotated[int, Field(ge=1)] = 10  # where the notes name no closets
    room_size: Annotated[int, Field(ge=1)] = 80  # where they name no rooms

    # Learning
    learning_rate: Share = 0.0  # of the Hebbian rule, which wears lessons away; 0.15 is a usual rate
    min_weight: Share = 0.05
    content_floor: Share = 0.3  # a link that was read from the text weakens no further
    max_span: Count = 3
    links_per_query: Count = 5
    links_per_sitting: Count = 15
    idle_seconds: Weight = 3600.0
    learned_links_per_drawer: Count = 8
    repel_similarity: Share = 0.9
    hyperedges: bool = True
    firings_for_hyperedge: Count = 5
    cliques: bool = False
    clique_every: Annotated[int, Field(ge=1)] = 50
    clique_density: Share = 0.8
    cliques_per_pass: Count = 100
    salience_kept: Share = 0.999
    salience_gain: Share = 0.05
    min_salience: Share = 0.1
    uses_for_shortcut: Count = 3
    unused_kept: Share = 0.5  # of a learned link's weight, at each consolidation that finds it unused
    max_learned_weight: Weight = 8.0  # summed over a node's learned links

    def changed(self, **changes: Any) -> "Settings":
        for name in changes:
            if name not in Settings.model_fields:
                raise unknown("memory setting", name, Settings.model_fields)
        try:
            return Settings(**{**dict(self), **changes})
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"memory setting {first['loc'][0]}={first['input']}: {first['msg']}.") from None
