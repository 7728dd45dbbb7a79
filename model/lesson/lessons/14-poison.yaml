title: The poison loop
about: One message hangs whoever gets it, and so goes round the group until it is skipped.
topics: {orders: 3}
modes: [eager, consumer]
static: false
max_poll_interval: 3s
revoke_time: 200ms
rate: 0
timeout: 2m
steps:
  - note: >
      Three members share three partitions. Each may go 3 s without a poll. Like
      Java's consumer, they commit a message only after the work.
  - add: [A, B, C]
  - expect: {counts: [1, 1, 1]}
  - produce: 9
  - expect: {committed: 3}
  - ask:
      question: A poison message is one that hangs the code that reads it. One lands on partition 1. Its owner will drop out. Then what?
      choices: [Kafka skips the message, The next owner hangs, The partition is closed]
      answer: The next owner hangs
  - poison: 1
  - rate: 3
  - note: Watch partition 1. Each owner hangs, outlasts its poll interval, and leaves.
  - expect: {trigger: stopped polling, hangs: {min: 3}, on: 1, committed: 3}
  - say: >
      The message is never committed, so each new owner starts with it. Every turn
      costs rebalances, and all that comes behind it on partition 1 waits.
  - say: >
      So it is in Java. librdkafka commits the message while it hangs, and the next
      owner skips it, unless you set enable.auto.offset.store=false.
  - ask:
      question: The members keep dropping out, so we restart all three. Does that end it?
      choices: [Yes at once, Yes after a while, "No, it goes on"]
      answer: No, it goes on
  - restart: [A, B, C]
  - expect: {hangs: {min: 2}, on: 1, committed: 3}
  - note: It goes on. We wait for partiscope's verdict, which it reaches from the commits alone.
  - expect: {finding: stuck_message}
  - view: grid
  - say: >
      The fault is in the log, and the members are its victims. One commit that
      stands still under several owners gives it away, to partiscope watch too.
  - ask:
      question: We deploy code that skips this one message. What becomes of those that waited behind it?
      choices: [They are processed, They are skipped too, They have expired]
      answer: They are processed
  - view: grid
  - cure
  - expect: {counts: [1, 1, 1], skipped: 1, lag: {max: 6}}
  - say: >
      Just one message was skipped. Real code gives each a time limit, and parks
      those that fail on another topic, called a dead-letter topic.
