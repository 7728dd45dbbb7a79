title: The pod that keeps dropping out
about: A group rebalances every few seconds, though nothing has crashed. Make it stop.
topics: {orders: 6}
modes: [eager, consumer]
static: false
rate: 6
work_time: 200ms
revoke_time: 200ms
max_poll_interval: 1500ms
commit_interval: 250ms
timeout: 2m
steps:
  - note: Four pods start to read six partitions.
  - add: [A, B, C, D]
  - expect: {counts: [2, 2, 1, 1]}
  - slow: B
  - expect: {trigger: stopped polling}
  - challenge:
      goal: >
        This group keeps rebalancing, though nothing has crashed. Get all four
        pods to stay in it for 5 s.
      until: {members: 4}
      hold: 5s
      par: {moves: 1}
      allow: [add, stop, kill, restart, add_partition]
      hints:
        - Press 2 for the rebalances. Who sets them off, and with what trigger?
        - One pod takes longer over a message than its poll interval, whichever partitions it has.
        - Select B with the arrow keys, and restart it with r.
      solution:
        - restart: B
  - say: >
      B outlasted max.poll.interval.ms on any partition, so the fault was in the pod.
      Had all been slow, you would raise that, or lower max.poll.records.
