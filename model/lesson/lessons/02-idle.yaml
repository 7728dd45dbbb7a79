title: More consumers than partitions
about: A sixth consumer on five partitions has nothing to do, until another one stops.
topics: {numbers: 5}
steps:
  - note: Five consumers join, on five partitions.
  - add: [B, C, D, E, F]
  - expect: {counts: [1, 1, 1, 1, 1]}
  - ask:
      question: Five members own one partition each. What happens when A joins as the sixth?
      choices: [Two members share a partition, One member gets nothing, A is turned away]
      answer: One member gets nothing
  - add: A
  - expect: {counts: [1, 1, 1, 1, 1, 0]}
  - say: >
      {idle} is idle: a consumer group never shares a partition. The assignor, the rule
      for who gets what, need not pick the newest. Range goes by name.
  - ask:
      question: A member that owns a partition now stops. How many of the other five will then have work?
      choices: [Three of them, Four of them, All five]
      answer: All five
  - stop: busiest
  - expect: {counts: [1, 1, 1, 1, 1]}
  - say: >
      Five on five again, so an idle member is a spare. It need not get the very
      partition that was left. Next, another one stops.
  - stop: busiest
  - expect: {counts: [2, 1, 1, 1]}
  - say: With four members left, one of them has to read two partitions.
  - add_topic: {three: 3}
  - add_group: {name: crowd, topics: [three]}
  - view: {group: crowd}
  - ask:
      question: Here is another group, on a topic of three partitions. Of 100 members, how many will work?
      choices: [Three, Thirty-three, All hundred]
      answer: Three
  - add: {count: 100, group: crowd}
  - expect: {group: crowd, members: 100, idle: 97, timeout: 2m}
  - say: >
      Three work and 97 wait. The number of partitions is the most that a consumer
      group can do at once. Press P to add a partition, and one more gets work.
