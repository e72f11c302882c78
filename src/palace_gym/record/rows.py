"""The rows of a record's tables."""

import numpy as np

from palace_gym.compiled import row_type

# A refusal or a violation has the step of its decision. A job's event has the time at which it is
# true: what is decided in step t has happened at t + 1.
EVENT = row_type(step=np.int32, kind=np.int32, agent=np.int32, job=np.int32, node=np.int32, value=np.int32)

RELEASE = row_type(
    id=np.int32,
    stream=np.int32,
    number=np.int32,
    kind=np.int8,
    priority=np.int8,
    role=np.int32,
    owner=np.int32,
    released=np.int32,
    deadline=np.int32,
    at=np.int32,
    to=np.int32,
    duration=np.int32,
    pickup_dwell=np.int32,
    dropoff_dwell=np.int32,
)

# A stop between a job's `at` and its `to`. A job's rows are in the order of its stops.
STOP = row_type(job=np.int32, node=np.int32)
