"""A method in plain Python: free agents claim the nearest job, and all walk downhill to their targets.

palace run lab --plugin examples/my_method.py --method my_method
palace conform my_method --plugin examples/my_method.py
"""

from math import inf

from palace_gym import WAIT, Method, Proposal, register_method


@register_method("my_method", card={"weaknesses": ["It relies on the shield to keep agents apart."]})
class MyMethod(Method):
    """The nearest job by the shortest path, with a random step after a hold."""

    def __init__(self, sidestep: float = 0.7):  # --set method.sidestep=0.5
        self.sidestep = sidestep

    def propose(self, view):
        unclaimed = view.open_jobs.tolist()
        plans, claims = [], []
        for agent, me in enumerate(view.agents):
            keeps_its_job = me["carrying"] or me["job"] in unclaimed
            job = me["job"] if keeps_its_job else self.nearest(view, agent, unclaimed)
            if job in unclaimed:
                unclaimed.remove(job)
            claims.append(job)
            plans.append(self.decide(view, agent, job))
        return Proposal(plans, claims)

    def nearest(self, view, agent, jobs):
        hops, job = min(((view.distance_to_job(agent, job), job) for job in jobs), default=(inf, -1))
        return job if hops < inf else -1

    def decide(self, view, agent, job):
        me = view.agents[agent]
        rng = self.setting.rng  # this generator makes runs repeatable
        target, action = view.jobs[["target", "action"]][job] if job >= 0 else (me["rest"], WAIT)
        if target == me["node"] and not me["held"]:
            return action
        ways = rng.permutation(view.neighbours(agent) or [me["node"]])
        is_idle = target < 0  # the idle wander, and so block nobody
        if is_idle or (me["held"] and rng.random() < self.sidestep):
            return ways[0]
        return min(ways, key=lambda node: view.distance(agent, node, target))
