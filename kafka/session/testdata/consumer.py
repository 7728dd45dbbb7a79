"""A librdkafka consumer that prints its callbacks as VerifiableConsumer does.

Usage: consumer.py TOPIC KEY=VALUE...

Each line of input is a new subscription: topics separated by spaces. SIGTERM or
the end of the input stops it cleanly.
"""

import json
import queue
import signal
import sys
import threading
from collections.abc import Callable

from confluent_kafka import Consumer, TopicPartition

# An empty subscription means stop. SimpleQueue is safe in a signal handler.
subscriptions: queue.SimpleQueue[list[str]] = queue.SimpleQueue()


def printer(name: str) -> Callable[[Consumer, list[TopicPartition]], None]:
    def callback(_: Consumer, partitions: list[TopicPartition]) -> None:
        listed = [{"topic": p.topic, "partition": p.partition} for p in partitions]
        print(json.dumps({"name": name, "partitions": listed}), flush=True)

    return callback


def read_subscriptions() -> None:
    for line in sys.stdin:
        subscriptions.put(line.split())
    subscriptions.put([])


def main() -> None:
    topic, *settings = sys.argv[1:]
    consumer = Consumer(dict(setting.split("=", 1) for setting in settings))
    subscriptions.put([topic])
    signal.signal(signal.SIGTERM, lambda *_: subscriptions.put([]))
    threading.Thread(target=read_subscriptions, daemon=True).start()
    while True:
        if subscriptions.empty():
            consumer.poll(0.05)
        elif topics := subscriptions.get():
            consumer.subscribe(
                topics,
                on_assign=printer("partitions_assigned"),
                on_revoke=printer("partitions_revoked"),
            )
        else:
            consumer.close()
            return


if __name__ == "__main__":
    main()
