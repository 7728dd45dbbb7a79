title: Eager rebalancing stops the world
about: Every member gives up everything, so one slow member stalls a whole group.
topics: {numbers: 5}
modes: [eager]
steps:
  - note: Three members share five partitions, by the eager protocol.
  - add: [A, B, C]
  - expect: {counts: [2, 2, 1]}
  - wait: 2s
  - ask:
      question: D joins, and needs just one partition. How many of the five stop being read?
      choices: [Only that one, Two of them, All five]
      answer: All five
  - add: D
  - expect: {counts: [2, 1, 1, 1], revoked: {min: 5}}
  - say: >
      Every member gave up everything before anything was handed out. See the gap
      cut through every line of the timeline. Next the group grows large.
  - note: The topic grows to 24 partitions, and the group to 12 members.
  - add_partition: 19
  - add: 8
  - expect: {counts: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]}
  - view: members
  - slow: C
  - ask:
      question: C has turned slow, and needs 2 s longer to let go. When M joins, who has to wait for C?
      choices: [Nobody, Only the newcomer, Every member]
      answer: Every member
  - add: M
  - expect: {members: 13, revoked: {min: 24}, waited_for: C}
  - speed_up: C
  - view: rebalances
  - say: >
      Nothing is assigned until the last member has let go. So C kept all 24
      partitions still for {took}. The larger a group, the likelier it has a slow one.
