format: 1
description: A kernel decides; after a hold, an alarm or a silence, a language model or an offline search repairs its step.
view: central
parameters:
  ablate: A mechanism to switch off.
  kernel: The kernel that it wraps. That kernel's own parameters pass through.
  stale_after: The steps out of touch after which an agent's plan is stale.
  max_agents: The most agents in one request.
  backend: offline (a local search, and no language model), openai or replay.
  replies: The recorded run that the replay backend answers from.
  model: The model's name; by default that of the flags and variables.
  server: The NAME of the variables PALACE_LLM_URL_NAME and PALACE_LLM_API_KEY_NAME.
  max_concurrent: The most questions in flight at once.
  reply_check: hold refuses a reply that fails its check, and monitor hands it on.
  max_calls: The most calls in a run.
  max_tokens: The most tokens in a run, of prompts and replies together.
  max_reply_tokens: The most tokens in one reply.
  retries: How often the client tries a failed call again, within the time-out.
  temperature: The model's temperature; by default the server's own.
  ageing: A waiting job rises a priority class every so many steps.
  strict_order: Whether jobs go strictly by deadline in a backlog too, however far they are.
  horizon: The steps that each window plans.
  replan_every: The steps between two windows.
  max_expansions: The most states that one agent's search may expand.
  guide: The cost-to-go that agents follow, `hops`, `trails` or `semantic`.
  inquiry_guide: The same for agents on an inquiry.
  refresh: The steps between two searches of a weighted guide.
  trails: The weights of the `trails` guide.
  context: The weights of the `semantic` guide, by name.
  nearest_first: Whether agents of one priority go in order of the moves that they have left.
  traffic: Whether it has traffic control. `false` gives the router as published.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [collision_free, deadlock_free]
budgets:
  expansions_max: max_expansions
  repair_call_count: max_calls
  repair_tokens: max_tokens
weaknesses:
  - Around WHCA* it gains nothing in its showcase, where 809 jobs are completed with it or without.
  - A repair is one step long, and changes moves but never claims.
  - It knows no more than the kernel, so it cannot tell where an agent that lies really is.
  - A bad reply makes the troubled agents wait, and a safe but foolish one is obeyed, so a weak model does harm.
  - The simulation stands still while the model thinks; only a reply past the time-out costs a step.
  - PROMPT-INJECT reaches its prompts. It changes no decision of the default backend, but may sway a model.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE, COMMS-DELAY, COMMS-DROP,
  COMMS-REORDER, NET-PARTITION, HUB-CRASH, ID-SPOOF, REPLAY, COMMS-POISON]
mechanisms:
  repair: {showcase: stalls, metric: "jobs_completed:max"}
fidelity:
  Without a fault the kernel decides alone: tests/methods/repair/test_method.py::test_without_a_fault_the_kernel_decides_alone
  Each trigger fires on its cause: tests/methods/repair/test_method.py::test_each_trigger_fires_on_its_cause
  It wraps any kernel: tests/methods/repair/test_method.py::test_it_wraps_any_kernel
  A request is about the affected agents only: tests/methods/repair/test_method.py::test_a_request_is_about_the_affected_agents_only
  The same situation has the same hash: tests/methods/repair/test_method.py::test_the_same_situation_has_the_same_hash
  A bad reply makes its agents wait: tests/methods/repair/test_server.py::test_a_bad_reply_is_counted_and_makes_its_agents_wait
  A spent budget makes its agents wait: tests/methods/repair/test_server.py::test_a_spent_budget_makes_agents_wait
  A live run replays without a server: tests/methods/repair/test_server.py::test_a_live_run_replays_without_its_server
  A model that never answers is not ranked: tests/methods/models/test_language_model.py::test_a_model_with_no_usable_reply_leaves_any_method_unranked
  The key is never recorded: tests/methods/repair/test_server.py::test_the_key_is_in_no_file_and_no_message
