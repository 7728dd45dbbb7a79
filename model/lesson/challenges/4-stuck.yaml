title: The stuck partition
about: One pod after another hangs, and no new code can ship tonight. Find the cause and get past it.
topics: {orders: 5}
modes: [eager, consumer]
static: false
rate: 0
revoke_time: 200ms
max_poll_interval: 3s
commit_interval: 250ms
timeout: 2m
steps:
  - note: Three pods start to read five partitions.
  - add: [A, B, C]
  - expect: {counts: [2, 2, 1]}
  - produce: 20
  - expect: {committed: 4}
  - poison: 3
  - produce: 60
  - rate: 5
  - expect: {hangs: {min: 1}, lag: {min: 12}}
  - challenge:
      goal: >
        One pod after another hangs, and no new code can ship tonight. Get three
        pods reading again. You may give up one message.
      until: {members: 3, lag: {max: 8}}
      par: {moves: 7}
      limit: {skipped: 1}
      allow: [add, stop, kill, restart, roll, reset]
      hints:
        - The pods take turns to hang. Which partition's commit never moves?
        - Whoever gets partition 3 hangs on its next message. Move the commit past it, which needs an empty group.
        - Stop all three with x. Press O, and type +1, tab, 3 and enter. Then add three with a.
      solution:
        - stop: [A, B, C]
        - reset: {shift: 1, partitions: 3}
        - add: 3
  - say: >
      In production, kafka-consumer-groups.sh does this with --reset-offsets and
      --shift-by 1. Save the message first: the group will not see it again.
