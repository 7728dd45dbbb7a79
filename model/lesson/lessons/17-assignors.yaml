title: Assignors over several topics
about: Range, round robin and sticky share the same two topics out in three ways.
topics: {orders: 3, refunds: 3}
modes: [eager]
assignors: [range]
static: false
steps:
  - say: >
      These members will read two topics of three partitions each. Their assignor
      is range, which is the default in Java.
  - ask:
      question: Four members join, for six partitions in all. How many of the four get work?
      choices: [Two, Three, All four]
      answer: Three
  - add: [A, B, C, D]
  - expect: {counts: [2, 2, 2, 0], assignor: range}
  - expect: {member: A, topic: orders, partitions: [0]}
  - expect: {member: A, topic: refunds, partitions: [0]}
  - say: >
      Range shares out each topic by itself, and starts with the same member every
      time. So {idle} comes last twice, and gets nothing.
  - say: >
      That has a use. A has partition 0 of both topics, so a key's orders and its
      refunds meet in one member. Such topics are called co-partitioned.
  - ask:
      question: Round robin deals all six out in turn, like cards. How many does each member get?
      choices: ["2, 2, 1 and 1", "2, 2, 2 and 0", "3, 1, 1 and 1"]
      answer: 2, 2, 1 and 1
  - mode: {mode: eager, assignor: roundrobin}
  - expect: {counts: [2, 2, 1, 1], assignor: roundrobin}
  - expect: {member: A, topic: orders, partitions: [0]}
  - expect: {member: A, topic: refunds, partitions: [1]}
  - say: Everyone works now. But A has orders 0 and refunds 1, so the pairs are broken up.
  - ask:
      question: A stops, and leaves two partitions behind. How many of the six change owner?
      choices: [Just those two, Three of them, All six]
      answer: All six
  - stop: A
  - expect: {counts: [2, 2, 2], moved: 6}
  - say: >
      Round robin deals afresh, whoever had what. That hurts if members keep a cache
      for each partition. Next A returns, and all four use the sticky assignor.
  - add: A
  - mode: {mode: eager, assignor: sticky}
  - expect: {counts: [2, 2, 1, 1], assignor: sticky}
  - ask:
      question: Again a member with two partitions stops. How many change owner under sticky?
      choices: [None of them, Just those two, All six as before]
      answer: Just those two
  - stop: busiest
  - expect: {counts: [2, 2, 2], moved: 2, revoked: {min: 6}}
  - say: >
      Sticky moves as few as it can, though it is eager and all six paused. The
      cooperative-sticky assignor, and KIP-848's uniform, spare them that too.
