title: A release with hardly a pause
about: Replace six pods on a budget of paused time that a plain rolling restart would overspend.
topics: {orders: 6}
modes: [consumer, cooperative]
static: false
rate: 12
revoke_time: 2500ms
timeout: 2m
steps:
  - note: Six pods start, for six partitions.
  - add: 6
  - expect: {counts: [1, 1, 1, 1, 1, 1]}
  - challenge:
      goal: >
        Replace or restart all six pods, with at most 29 partition-seconds paused.
        A pod takes 2.5 s to let go of a partition.
      until: {old_members: 0, members: 6}
      hold: 1s
      par: {paused: 27}
      limit: {paused: 29}
      allow: [add, stop, kill, restart, roll]
      hints:
        - In a rolling restart, how often does each pod's work change hands?
        - Twice, to a neighbour and back. A spare pod could take it over for good, and an idle one costs nothing.
        - Add six pods with a. Then select each of A to F with the arrow keys, and stop it with x.
      solution:
        - add: 6
        - expect: {members: 12}
        - stop: [A, B, C, D, E, F]
  - say: >
      Starting the new pod first moves each partition once, not away and back. In
      Kubernetes, that is maxSurge above 0 with maxUnavailable at 0.
