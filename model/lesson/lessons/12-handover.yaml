title: Cooperative and KIP-848 on the wire
about: One partition changes hands, in two rounds of joins and then by heartbeats alone.
topics: {numbers: 3}
modes: [cooperative]
static: false
steps:
  - note: A and B share three partitions, with the cooperative-sticky assignor.
  - add: [A, B]
  - expect: {counts: [2, 1]}
  - ask:
      question: C joins, and one partition must move. How many rounds of JoinGroup does that take?
      choices: [None, One, Two]
      answer: Two
  - view: wire
  - add: C
  - expect: {counts: [1, 1, 1], rounds: {min: 2}, revoked: 1}
  - expect: {member: A, sent: [JoinGroup, SyncGroup]}
  - expect: {member: B, sent: [JoinGroup, SyncGroup]}
  - say: >
      Members join while they still read. So round one gives the partition to
      nobody: its owner finds it missing, lets go, and joins again.
  - say: >
      Round two hands it to C. Both rounds need every member, even one with
      nothing to change. Step back with , to see each of them.
  - view: grid
  - note: A and B start afresh, in a KIP-848 group.
  - stop: C
  - mode: consumer
  - expect: {counts: [2, 1], protocol: consumer}
  - ask:
      question: C joins under KIP-848. Which members send a JoinGroup?
      choices: [None of them, Only C, All three of them]
      answer: None of them
  - view: wire
  - add: C
  - expect: {counts: [1, 1, 1], revoked: 1, sent: ConsumerGroupHeartbeat, not_sent: [JoinGroup, SyncGroup]}
  - say: >
      One request, ConsumerGroupHeartbeat, does it all, and there is no leader.
      The coordinator assigns, and asks for a partition back in an answer.
  - say: >
      C got it only after its owner's heartbeat said "let go". An epoch numbers
      each assignment, now {generation}, and every member reaches it at its own pace.
  - slow: C
  - ask:
      question: C has turned slow to let go, and now it stops. How long do A and B pause for it?
      choices: [Until C has let go, Not at all, One round]
      answer: Not at all
  - view: grid
  - stop: C
  - expect: {counts: [2, 1], revoked: 1, moved: 1, not_sent: JoinGroup}
  - say: >
      Only C's own partition has a gap. With no round for all to attend, a slow
      member holds up nothing but what it has to give.
