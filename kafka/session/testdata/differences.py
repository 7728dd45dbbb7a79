"""Prints what librdkafka does where the lessons say that it differs from Java.

Usage: differences.py CASE BROKER NAME

NAME is a topic that exists, and the group to use.
"""

import os
import sys
import time
from collections.abc import Callable

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

case, broker, name = sys.argv[1:]


def subscribed(settings: dict[str, object]) -> Consumer:
    common = {"bootstrap.servers": broker, "group.id": name, "auto.offset.reset": "earliest", "log_level": 0}
    consumer = Consumer(common | settings)
    consumer.subscribe([name])
    return consumer


def poll_until(consumers: list[Consumer], done: Callable[[], object]) -> None:
    while not done():
        for consumer in consumers:
            message = consumer.poll(0.02)
            if message is not None and message.error():
                raise KafkaException(message.error())


def offer_both() -> str:
    subscribed({"partition.assignment.strategy": "range,cooperative-sticky"})
    return "accepted"


def migrate(assignor: str) -> str:
    # A group's very first assignment has no user data, so the members join in turn.
    consumers: list[Consumer] = []
    classic: dict[str, object] = {"partition.assignment.strategy": assignor, "heartbeat.interval.ms": 100}
    kip848: dict[str, object] = {"group.protocol": "consumer"}
    for settings in classic, classic, kip848:
        consumers.append(subscribed(settings))
        poll_until(consumers, consumers[-1].assignment)
    return "migrated"


def hang() -> str:
    producer = Producer({"bootstrap.servers": broker})
    producer.produce(name, b"poison", partition=0)
    producer.flush()
    consumer = subscribed({"auto.commit.interval.ms": 100})
    while consumer.poll(0.1) is None:
        pass
    # It never polls again. The test ends it if no commit comes.
    while consumer.committed([TopicPartition(name, 0)])[0].offset != 1:
        time.sleep(0.05)
    return "committed"


cases = {
    "offer-both": offer_both,
    "migrate-range": lambda: migrate("range"),
    "migrate-cooperative-sticky": lambda: migrate("cooperative-sticky"),
    "hang": hang,
}
try:
    print(cases[case](), flush=True)
except KafkaException as refusal:
    print(refusal, flush=True)
os._exit(0)  # closing the consumers would wait for rebalances
