title: Three protocols side by side
about: Eager, cooperative and KIP-848 groups go through the same joins, stop and crash.
topics: {numbers: 4}
compare: true
steps:
  - note: Three groups read the same topic, and every step is done to all three.
  - add: A
  - expect: {counts: [4]}
  - wait: 1s
  - ask:
      question: B joins, and then C. Which group will revoke the most partitions?
      choices: [Eager, Cooperative, KIP-848]
      answer: Eager
  - add: B
  - expect: {counts: [2, 2]}
  - wait: 2s
  - add: C
  - expect: {counts: [2, 1, 1]}
  - wait: 1s
  - say: They revoked {revoked}. Only the eager group has gaps in every line. Next, C stops cleanly.
  - stop: C
  - expect: {counts: [2, 2]}
  - wait: 1s
  - ask:
      question: Now B crashes. Which protocol spares the group the wait for its session to end?
      choices: [Cooperative, KIP-848, None does]
      answer: None does
  - kill: {member: B, working: true}
  - expect: {counts: [4], duplicates: {min: 1}}
  - wait: 2s
  - say: No protocol can tell a dead member from a quiet one before its session ends. The keys are yours.
