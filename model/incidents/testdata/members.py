"""Runs librdkafka consumers as threads. host_test.go describes the commands and the output."""

import math
import os
import sys
import threading
import time

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition


class Member(threading.Thread):
    def __init__(self, name: str, settings: list[str]) -> None:
        super().__init__(name=name, daemon=True)
        pairs: dict[str, str] = dict(setting.split("=", 1) for setting in settings)
        self.config: dict[str, str] = {key: value for key, value in pairs.items() if "." in key}
        self.options: dict[str, str] = {key: value for key, value in pairs.items() if "." not in key}
        self.slow: bool = False
        self.stopping: bool = False
        self.member_id: str = ""
        # When a slow member next hangs. It does so once for each time that it is given partitions.
        self.hang_at: float = math.inf

    def seconds(self, option: str) -> float:
        return int(self.options.get(option, "0")) / 1000

    def log(self, what: str, detail: str = "") -> None:
        # One write, so that the threads' lines do not mix.
        os.write(1, f"{time.time_ns() // 1000} {self.name} {what} {detail}\n".encode())

    def log_callback(self, what: str, partitions: list[TopicPartition]) -> None:
        self.log(what, " ".join(f"{p.topic}:{p.partition}" for p in partitions))

    def on_assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self.log_callback("assigned", partitions)
        if (member_id := consumer.memberid()) and member_id != self.member_id:
            self.member_id = member_id
            self.log("member_id", member_id)
        if partitions:
            self.hang_at = time.monotonic() + self.seconds("hang_after")

    def on_revoke(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        self.log_callback("revoked", partitions)
        if partitions:
            time.sleep(self.seconds("revoke"))

    def on_lost(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        self.log_callback("lost", partitions)

    def run(self) -> None:
        try:
            while not self.stopping:
                consumer = Consumer(self.config)
                try:
                    self.consume(consumer)
                finally:
                    consumer.close()
                if not self.stopping:
                    time.sleep(self.seconds("reopen"))
        except KafkaException as error:
            self.log("failed", str(error))
        self.log("closed")

    def consume(self, consumer: Consumer) -> None:
        topics = self.options["topics"].split(",")
        consumer.subscribe(topics, on_assign=self.on_assign, on_revoke=self.on_revoke, on_lost=self.on_lost)
        while not self.stopping:
            message = consumer.poll(0.5)
            if message is None:
                continue
            if (error := message.error()) is None:
                self.process(consumer, message)
            elif error.fatal() or error.code() == KafkaError._FATAL:
                raise KafkaException(error)
            else:
                self.log("error", error.str())
                if error.code() == KafkaError._MAX_POLL_EXCEEDED and self.seconds("reopen"):
                    return

    def process(self, consumer: Consumer, message: Message) -> None:
        time.sleep(self.seconds("work"))
        if self.slow and time.monotonic() >= self.hang_at:
            self.hang_at = math.inf
            self.hang("")
        try:
            if message.value() == b"poison":
                self.hang(f"{message.topic()}:{message.partition()}")
                consumer.seek(TopicPartition(message.topic(), message.partition(), message.offset()))
            elif self.config.get("enable.auto.offset.store") == "false":
                consumer.store_offsets(message)
        except KafkaException as error:  # the partition has been taken away
            self.log("error", str(error))

    def hang(self, partition: str) -> None:
        self.log("hang", partition)
        time.sleep(self.seconds("hang"))
        self.log("resumed")


def main() -> None:
    members: dict[str, Member] = {}
    for line in sys.stdin:
        command, name, *settings = line.split()
        if command == "start":
            members[name] = Member(name, settings)
            members[name].start()
        elif command == "slow":
            members[name].slow = True
        elif command == "stop":
            members[name].stopping = True
        else:
            raise ValueError(line)
    os._exit(0)


if __name__ == "__main__":
    main()
