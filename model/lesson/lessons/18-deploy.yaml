title: A deploy, and going cooperative
about: What a rolling restart costs an eager group, and how to change its assignor as it runs.
topics: {numbers: 6}
modes: [eager]
static: false
revoke_time: 300ms
steps:
  - note: Three members share six partitions, by the eager protocol.
  - add: [A, B, C]
  - expect: {counts: [2, 2, 2]}
  - ask:
      question: A deploy restarts the members one at a time, so that two always run. When does partition 0 pause?
      choices: [At every restart, At its owner's only, Never while two run]
      answer: At every restart
  - roll
  - expect: {counts: [2, 2, 2], joins: 3, revoked: {min: 18}}
  - say: >
      Each leave and each join stopped all six: {revoked} revocations, and {paused}
      partition-seconds paused. The cooperative-sticky assignor would stop fewer.
  - ask:
      question: We change to it with no downtime, as Java and Sarama can. These members know only their old assignor. How often must each one restart?
      choices: [Once, Twice, Three times]
      answer: Twice
  - note: Each restarts with both assignors on offer, and then again with only the new one.
  - roll: cooperative
  - expect: {counts: [2, 2, 2], assignor: cooperative-sticky, joins: 6}
  - say: >
      All members must have an assignor in common, so the first pass offers both.
      But one that offers an eager assignor stays eager, so the second drops it.
  - say: >
      Java's default list has both range and cooperative-sticky, which saves you
      the first pass. Until you drop range, though, the group is eager.
  - say: >
      librdkafka refuses to offer both kinds at once, so it cannot do this. Stop
      the whole group to change it, or roll from range straight to KIP-848.
  - ask:
      question: Now the first deploy again, in the cooperative group. Which partitions pause?
      choices: [None of them, All six every time, Those that move]
      answer: Those that move
  - roll
  - expect: {counts: [2, 2, 2], joins: 3, revoked: {min: 6, max: 17}}
  - say: >
      This time {revoked} revocations, and {paused} partition-seconds. With instance ids, as
      in lesson 9, a quick restart would move nothing at all.
