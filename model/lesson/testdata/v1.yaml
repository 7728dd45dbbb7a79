# Every key and every step of version 1. Later versions must still run this file
# as it is.
version: 1
title: Everything
about: A little of each kind of step.
topics: {orders: 2, refunds: 1}
group: billing
modes: [eager, cooperative]
mode: eager
assignor: roundrobin
static: no
compare: false
from: beginning
rate: 0
revoke_time: 10ms
work_time: 1ms
timeout: 90s
steps:
  - note: A note does not wait.
  - view: log
  - produce: 6
  - produce: {topic: refunds, count: 2}
  - expect: {topic: orders, start: 0, end: 3}
  - delete: {topic: orders, partitions: [1], before: 2}
  - expect: {topic: orders, start: {min: 0, max: 2}}
  - read: {reader: scan, topic: orders, partitions: 0-1, from: beginning}
  - expect: {reader: scan, processed: 4, first: 0}
  - read: 1
  - expect: {reader: R1, processed: 1, first: 2}
  - stop_reading: scan
  - stop_reading
  - add: {member: A, topics: orders, from: 2}
  - expect: {counts: [2], processed: 2, topic: orders, committed: 3, state: Stable}
  - ask: {question: Who reads refunds?, choices: [A, B], answer: B}
  - add
  - expect: {member: B, topic: refunds, partitions: [0], processed: 2}
  - say: B does, after {rebalances} rebalances.
  - produce: {value: hello, key: k, topic: refunds}
  - produce: unkeyed
  - expect: {processed: 6, lag: 0, duplicates: 0, members: 2}
  - freeze: B
  - freeze: B
  - expect: {member: B, status: frozen}
  - thaw: [B]
  - expect: {member: B, status: consuming}
  - slow: newest
  - expect: {member: B, status: slow}
  - say: Costs count from here.
  - add_partition: {topic: orders, count: 1}
  - expect: {rebalances: {min: 1}, revoked: {min: 3}, moved: {max: 3}, lost: 0, waited_for: B}
  - speed_up: B
  - add_topic: {audit-trail: 1}
  - add_group: {name: audit, mode: cooperative, assignor: cooperative-sticky, static: true, topics: [audit-trail], from: end}
  - view: {tab: grid, group: audit}
  - add: {count: 2, group: audit}
  - expect: {group: audit, counts: [0, 1], idle: 1}
  - stop: {member: idle, group: audit}
  - restart: A
  - expect: {members: 2}
  - mode: {mode: eager, assignor: sticky}
  - static: true
  - mode: next
  - expect: {members: 2}
  - rate: 50
  - kill: {member: B, working: true}
  - wait: 10ms
  - expect: {member: A, owns: 3}
  - add: B
  - expect: {duplicates: {min: 1}, members: 2}
  - stop: busiest
  - kill
