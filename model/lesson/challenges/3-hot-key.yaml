title: One partition runs hot
about: The group has capacity to spare, yet its lag grows. Catch up, and keep every key in order.
topics: {orders: 4}
modes: [eager, consumer]
keys: {count: 40, hot: 0.8}
rate: 0
work_time: 100ms
revoke_time: 200ms
commit_interval: 250ms
timeout: 2m
steps:
  - note: Four pods start to read messages that have keys.
  - add: [A, B, C, D]
  - expect: {counts: [1, 1, 1, 1]}
  - produce: 30
  - rate: 14
  - expect: {lag: {min: 20}}
  - challenge:
      goal: >
        Four pods can handle 40 a second, and only 14 arrive, yet the lag grows.
        Catch up, and keep the order. You own the producer too.
      until: {lag: {max: 12}, keys: {min: 1}}
      par: {moves: 1}
      limit: {out_of_order: 0, skipped: 0}
      allow: [add, stop, restart, add_partition, reset, keys]
      hints:
        - Where is the lag? Press 4 to see the keys of the messages.
        - One key has most of the traffic. No more pods can share it, and a new partition would only move it.
        - Press K and enter, so that the producer spreads its messages over its keys.
      solution:
        - keys: 20
  - say: >
      A key goes to one partition, and so to one pod. The cure for a hot one is in the
      producer: a finer key, such as the order in place of the customer.
