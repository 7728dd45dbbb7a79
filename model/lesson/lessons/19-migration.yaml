title: Migrating to KIP-848
about: A running group changes protocol, member by member. It needs Apache Kafka 4.0 or later, with -b.
topics: {numbers: 6}
modes: [cooperative, eager]
assignors: [cooperative-sticky, range, roundrobin]
static: false
revoke_time: 300ms
steps:
  - note: Three members share six partitions, by the classic protocol. They migrate as Java's consumer does.
  - add: [A, B, C]
  - expect: {counts: [2, 2, 2], protocol: classic}
  - ask:
      question: C restarts with group.protocol=consumer, which means KIP-848. A and B stay classic. What does the coordinator do?
      choices: [Turns C away, Removes both A and B, Serves all three]
      answer: Serves all three
  - roll: {mode: consumer, member: C}
  - expect: {counts: [2, 2, 2], protocol: consumer, lost: 0}
  - expect: {member: C, sent: ConsumerGroupHeartbeat}
  - expect: {member: A, protocol: classic, sent: JoinGroup}
  - view: members
  - say: >
      The first such member converts the group. The coordinator now assigns, and
      tells A and B their shares through JoinGroup and SyncGroup as before.
  - say: >
      So it is for Java, and librdkafka's range. Were A and B librdkafka with
      cooperative-sticky, C would get a fatal error: stop them all first.
  - ask:
      question: A and B follow, one at a time. Where does the group go on reading?
      choices: [At its commits, At the beginning, At the end of the log]
      answer: At its commits
  - roll: {mode: consumer, member: A}
  - roll: {mode: consumer, member: B}
  - expect: {counts: [2, 2, 2], skipped: 0, lag: {max: 60}, duplicates: {max: 20}}
  - say: >
      It is the same group, with the same commits. The assignor, the session
      timeout and the heartbeat interval are now the broker's to set.
  - ask:
      question: Suppose that we regret it, and deploy the old settings. When is the group classic again?
      choices: [With the first member, With the last member, Not until it is empty]
      answer: With the last member
  - roll: {mode: cooperative, member: A}
  - expect: {counts: [2, 2, 2], protocol: consumer}
  - roll: {mode: cooperative, member: B}
  - roll: {mode: cooperative, member: C}
  - expect: {counts: [2, 2, 2], protocol: classic}
  - say: >
      It turned back when its last KIP-848 member left. The broker allows both
      ways by default, under group.consumer.migration.policy.
