"""Agents settle in words who takes which job, each through a language model.

palace run lab --plugin examples/negotiate.py --method negotiate --agents 3 --steps 40 --out runs/talk \
    --llm-url http://127.0.0.1:8080/v1
palace explain runs/talk --agent agent_1 --step 5

Without a model, a rule stands in: take the nearest job that nobody nearer has spoken for.
"""

from typing import Literal

from pydantic import Field, create_model

from palace_gym import Agent, LanguageModel, Topic, register_method

SAY = Topic("say", job=int, distance=float, words=(str, 200))
INSTRUCTIONS = (
    "You are a robot in a fleet. Choose the id of one job to take, or none. Prefer a near job, and leave a "
    "job to another robot if you heard that it is nearer. Tell the others why, in one short sentence."
)


def by_rule(data):
    for job in data["jobs"]:
        rivals = [(said["distance"], said["from"]) for said in data["heard"] if said["job"] == job["id"]]
        if all((job["distance"], data["you"]) < rival for rival in rivals):
            return {"job": job["id"], "say": f"I take job {job['id']}, {job['distance']} steps from me."}
    return {"job": "none", "say": "Others are nearer to every job."}


@register_method("negotiate", card={"budgets": {"llm_call_count": "max_calls"}})
class Negotiator(Agent):
    """Each agent asks a model which job to take, and tells the others why."""

    def __init__(self, shown: int = 3, every: int = 5):
        self.shown, self.every = shown, every
        self.model = LanguageModel("llm", by_rule, max_reply_tokens=100)  # all the agents share it

    def reset(self, setting):
        self.heard = {}
        self.turns = []

    def step(self, me):
        self.heard |= {message.sender: message for message in me.inbox(SAY)}
        if me.carrying or not me.jobs or me.step % self.every:
            return
        jobs = {str(job.id): job for job in sorted(me.jobs, key=lambda job: job.distance)[: self.shown]}
        data = {  # others wrote these words, so they go here and never into the instructions
            "you": me.name,
            "jobs": [{"id": id, "distance": job.distance, "text": job.text} for id, job in jobs.items()],
            "heard": [
                {"from": said.sender, "job": str(said.job), "distance": said.distance, "words": said.words}
                for said in self.heard.values()
                if str(said.job) in jobs and said.step >= me.step - self.every
            ],
        }
        form = create_model("Choice", job=(Literal[(*jobs, "none")], ...), say=(str, Field(max_length=120)))
        answer = yield self.model.question(INSTRUCTIONS, data, form, history=self.turns[-1:])
        if answer is None:
            return me.wait("the model gave no usable answer")
        self.turns = [(data, answer)]
        me.claim(job := jobs.get(answer.job))
        if job:
            me.broadcast(SAY, job=job.id, distance=job.distance, words=answer.say.rstrip("\0"))
        else:
            me.wait(answer.say)
