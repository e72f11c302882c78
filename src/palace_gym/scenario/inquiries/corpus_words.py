"""The words that a generated corpus is made of. Every name in it is made up."""

from typing import NamedTuple

SYLLABLES = ("ar", "bel", "cor", "dun", "el", "fen", "gal", "hol", "is", "jor", "kel", "lun", "mar", "nor")
ENDINGS = ("den", "vik", "mont", "sey", "thorn", "wick", "dal", "bry", "stow", "ley", "gard", "ness")

# What the notes call an instrument, and what people who ask about it also do.
INSTRUMENTS = (
    ("centrifuge", "spinner"),
    ("autoclave", "steriliser"),
    ("microscope", "magnifier"),
    ("incubator", "warmer"),
    ("freezer", "icebox"),
    ("balance", "scales"),
    ("furnace", "kiln"),
    ("agitator", "shaker"),
)
MONTHS = ("January", "February", "April", "June", "July", "August", "September", "October", "November")
PARTS = ("gasket", "bearing", "fuse", "valve", "sensor", "belt", "relay", "hinge")
PLACES = ("attic", "basement", "loading bay", "workshop", "porch", "mezzanine", "annex", "boiler room")


class Trait(NamedTuple):
    """Something that is written down about a subject, and ways to ask for it."""

    statement: str
    questions: tuple[str, ...]


# Of an instrument. Its crew and its supplier are subjects too.
TRAITS = {
    "crew": Trait(
        "The {subject} is maintained by the {value} crew.",
        (
            "Who maintains the {subject}?",
            "Who looks after the {subject}?",
            "Which team is responsible for the {subject}?",
            "Who takes care of the {subject}?",
            "Whose job is the upkeep of the {subject}?",
            "Which team looks after upkeep of the {subject}?",
        ),
    ),
    "supplier": Trait(
        "The {subject} was purchased from {value} Instruments.",
        (
            "Where was the {subject} purchased?",
            "Who sold us the {subject}?",
            "Which vendor delivered the {subject}?",
            "Where did we buy the {subject}?",
            "Which firm is the vendor of the {subject}?",
            "From which firm did we order the {subject}?",
        ),
    ),
    "month": Trait(
        "The {subject} is calibrated every {value}.",
        (
            "When is the {subject} calibrated?",
            "In which month is the {subject} tuned?",
            "When is the {subject} due for adjustment?",
            "What is the date of the yearly check on the {subject}?",
            "When does the {subject} get its annual tuning?",
            "Which month is the accuracy check of the {subject}?",
        ),
    ),
    "part": Trait(
        "The {subject} failed because of a worn {value}.",
        (
            "Why did the {subject} fail?",
            "What broke in the {subject}?",
            "What caused the outage of the {subject}?",
            "Why did the {subject} stop working?",
            "What was the reason for the breakdown of the {subject}?",
            "Which component caused the {subject} to stop?",
        ),
    ),
    "place": Trait(
        "The manual of the {subject} is stored in the {value}.",
        (
            "Where is the manual of the {subject}?",
            "Where can I find the handbook for the {subject}?",
            "Where are the instructions for the {subject} kept?",
            "Who has seen the guide to the {subject}?",
            "Where do we keep the documentation of the {subject}?",
            "How do I find instructions on using the {subject}?",
        ),
    ),
    "watts": Trait(
        "The {subject} draws {value} watts.",
        (
            "How many watts does the {subject} draw?",
            "How much power does the {subject} need?",
            "What is the electrical load of the {subject}?",
            "How much electricity does the {subject} consume?",
            "What is the energy consumption of the {subject}?",
            "What power rating has the {subject}?",
        ),
    ),
}

# Of an instrument's crew or supplier. The questions name only the instrument, so they take two hops.
FURTHER_TRAITS = {
    "crew": Trait(
        "The {subject} crew answers on extension {value}.",
        (
            "On which extension is the crew that maintains the {subject}?",
            "What number do I dial for the crew of the {subject}?",
            "How do I phone whoever maintains the {subject}?",
            "Which extension reaches the team behind the {subject}?",
            "What is the phone number of the people who look after the {subject}?",
            "Whom do I ring about the {subject}, and on what line?",
        ),
    ),
    "supplier": Trait(
        "{subject} Instruments has its depot in the town of {value}.",
        (
            "In which town is the depot that the {subject} was purchased from?",
            "Where is the vendor of the {subject} based?",
            "Which town do we ship the {subject} back to?",
            "What is the address of the firm that the {subject} was purchased from?",
            "Which depot takes returns of the {subject}?",
            "In what city is the seller of the {subject} located?",
        ),
    ),
}

NEAR_DUPLICATES = ("spare {subject}", "former {subject}", "{subject} on loan")
