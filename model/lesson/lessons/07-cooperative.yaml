title: Cooperative rebalancing and KIP-848
about: Two newer protocols stop only the partitions that have to move.
topics: {numbers: 5}
modes: [cooperative]
steps:
  - note: A and B share five partitions, with the cooperative-sticky assignor.
  - add: [A, B]
  - expect: {counts: [3, 2]}
  - wait: 2s
  - ask:
      question: C joins. Which partitions stop being read?
      choices: [All five of them, What moves to C, None]
      answer: What moves to C
  - add: C
  - expect: {counts: [2, 2, 1], revoked: {min: 1, max: 2}, moved: {min: 1, max: 2}}
  - say: >
      Only {revoked} of 5 stopped. It takes two rounds: the first takes away what must
      move, and the second hands it out. Every member has to attend both.
  - say: >
      KIP-848, new in Kafka 4.0, has no rounds. The broker works out the assignment,
      and tells each member in its heartbeat. Our members will now move to it.
  - note: We stop every member, and start them again in a fresh KIP-848 group.
  - mode: consumer
  - expect: {counts: [2, 2, 1]}
  - wait: 2s
  - ask:
      question: That gap was our restart. Now D joins under KIP-848; watch for arrows. Which members have to do anything?
      choices: [Every one of the four, D and one other, Only D]
      answer: D and one other
  - add: D
  - expect: {counts: [2, 1, 1, 1], revoked: {min: 1, max: 2}}
  - say: >
      The arrows were D's target. The broker gave D that partition once its old owner
      had let go, and the rest read on. For all three at once, run partiscope compare.
