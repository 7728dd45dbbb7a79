title: Static membership
about: A rolling restart, without instance ids and with them.
topics: {numbers: 5}
modes: [eager, cooperative, consumer]
static: false
steps:
  - note: Three members share five partitions.
  - add: [A, B, C]
  - expect: {counts: [2, 2, 1]}
  - ask:
      question: A deployment restarts the members one by one. How many rebalances does each restart cause?
      choices: [None, One, Two]
      answer: Two
  - restart: A
  - expect: {counts: [2, 2, 1]}
  - restart: B
  - expect: {counts: [2, 2, 1]}
  - restart: C
  - expect: {counts: [2, 2, 1], rebalances: {min: 3}}
  - say: >
      To the broker a restarted member is a stranger: {rebalances} rebalances, {revoked} revocations.
      Next each member gets a group.instance.id, a name that outlives a restart.
  - note: The members move to a fresh group, now with instance ids.
  - static: true
  - expect: {counts: [2, 2, 1]}
  - wait: 1s
  - ask:
      question: The same rolling restart, with instance ids. How many rebalances now?
      choices: [None, Three, Six]
      answer: None
  - restart: A
  - expect: {counts: [2, 2, 1]}
  - restart: B
  - expect: {counts: [2, 2, 1]}
  - restart: C
  - expect: {counts: [2, 2, 1]}
  - wait: 1s
  - expect: {rebalances: 0, moved: 0}
  - say: >
      The broker kept each member's partitions until it was back. The price: if one
      never returns, they lie unread until its session ends. Press x to see that.
