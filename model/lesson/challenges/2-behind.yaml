title: Falling behind
about: The members are healthy and busy, and the lag still grows. Catch up without dropping a message.
topics: {orders: 2}
modes: [eager, consumer]
rate: 0
work_time: 100ms
revoke_time: 200ms
commit_interval: 250ms
timeout: 2m
steps:
  - note: Two pods start to read, and the morning rush begins.
  - add: [A, B]
  - expect: {counts: [1, 1]}
  - produce: 30
  - rate: 21
  - expect: {lag: {min: 22}}
  - challenge:
      goal: >
        Each pod can handle 10 messages a second, and 21 arrive. Catch up, and
        skip nothing.
      until: {lag: {max: 15}}
      par: {moves: 2}
      limit: {skipped: 0}
      allow: [add, stop, restart, add_partition, reset]
      hints:
        - Three pods could handle 30 a second. What would a third one read?
        - A partition has one owner in a consumer group, so two partitions keep at most two pods busy.
        - Add a partition with P, and a pod with a. The old backlog stays on its partitions, so give it time.
      solution:
        - add_partition: 1
        - add: C
  - say: >
      A group can use no more members than it has partitions. Adding one was safe
      here because these messages have no keys, and so no order to break.
