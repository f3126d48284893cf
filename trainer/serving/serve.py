"""`footwork serve`: steps the ragdolls for a trainer until it leaves."""

import itertools
from collections.abc import Callable
from typing import Any

from env_bridge.link.client import Client, TrainerGone
from env_bridge.link.side_channels import ENGINE_CONFIGURATION, stat_message
from trainer.serving.ragdolls import Ragdolls
from trainer.threads import one_torch_thread

_STATS_PERIOD = 32


def serve(ragdolls: Ragdolls, port: int, should_stop: Callable[[], bool]) -> dict[str, Any]:
    spec = ragdolls.spec
    print(
        f"Serving {ragdolls.count} characters as '{ragdolls.name}', each with "
        f"{spec.observations[0].shape[0]} observations and {spec.continuous_size} actions. "
        f"Waiting for a trainer on port {port}.",
        flush=True,
    )
    samples = episodes = 0
    with one_torch_thread(), Client(port, f"{ragdolls.name}?team=0", spec, should_stop) as client:
        try:
            first_seed, orders = client.connect()
            print("The trainer is connected.", flush=True)
            seeds = itertools.count(first_seed)
            # mlagents-learn sends these, and reads stats. A plain script would warn of each one.
            wants_stats = ENGINE_CONFIGURATION in dict(orders.side_messages)
            for step in itertools.count():
                if orders.reset or not step:
                    records = ragdolls.reset(next(seeds))
                else:
                    samples += int((~records.done).sum())
                    records = ragdolls.step(orders.actions)
                    while not len(records.ids):
                        records = ragdolls.step(None)
                episodes += int(records.done.sum())
                stats = [] if step % _STATS_PERIOD else ragdolls.take_stats()
                orders = client.exchange(records, [stat_message(s) for s in stats if wants_stats])
        except TrainerGone as gone:
            print(f"{gone} Served {samples:,} steps and {episodes:,} episodes.", flush=True)
    return {"behavior": ragdolls.name, "samples": samples, "episodes": episodes}
