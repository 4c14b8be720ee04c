"""For peers.rs: what json_repair makes of the text given, and how quickly."""

import json
import sys
import time
import timeit

import json_repair

ROUND = 10

text = sys.argv[1]
rounds: list[float] = []
deadline = time.monotonic() + 1
while time.monotonic() < deadline:
    rounds.append(timeit.timeit(lambda: json_repair.loads(text), number=ROUND))
print(json.dumps({"value": json_repair.loads(text), "micros": min(rounds) / ROUND * 1e6}))
