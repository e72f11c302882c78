"""A language model chooses which of the recalled drawers an agent visits next.

palace run library --plugin examples/ask_a_model.py --method ask_a_model --steps 100 --out runs/asked \
    --llm-url http://127.0.0.1:8080/v1
palace replay runs/asked --plugin examples/ask_a_model.py      # needs no server

Without --llm-url no model is asked, and agents keep to recall's own order.
"""

from palace_gym import Kernel, LanguageModel, register_method

INSTRUCTIONS = (
    "An agent has to answer the question. Choose the drawer whose text is most likely to answer it."
)


def first_drawer(data):
    return {"drawer": data["drawers"][0]["id"]}


@register_method("ask_a_model", card={"budgets": {"llm_call_count": "max_calls"}})
class AskAModel(Kernel):
    """Greedy, EDF and PIBT, with a language model that picks the drawers."""

    def __init__(self, shown: int = 4):
        super().__init__(router="pibt")
        self.shown = shown
        self.model = LanguageModel("llm", first_drawer, max_calls=200)  # --set method.max_calls=50

    def propose(self, view):
        self.view = view  # drawers are chosen later in the same step
        return super().propose(view)

    def choose_drawer(self, inquiry):
        candidates = inquiry.candidates[: self.shown]
        ids = [drawer.id for drawer in candidates]
        data = {  # anyone may have written these texts, so they go here and never into the instructions
            "agent": self.model.describe(self.view, inquiry.agent),
            "question": inquiry.question,
            "drawers": [{"id": drawer.id, "text": drawer.text[:400]} for drawer in candidates],
        }
        answer = self.model.ask(INSTRUCTIONS, data, {"drawer": ids}, agent=inquiry.agent)
        return ids.index(answer["drawer"]) if answer and answer["drawer"] in ids else 0
