title: Several groups, several topics
about: Every group gets every message and keeps its own offsets. One group can read many topics.
topics: {orders: 3}
group: billing
rate: 0
steps:
  - note: A and B join the group billing, and nine orders arrive.
  - add: [A, B]
  - expect: {counts: [2, 1]}
  - produce: 9
  - expect: {processed: 9, lag: 0}
  - ask:
      question: Billing has read all nine orders. C starts a second group, audit. How many does it get?
      choices: [None, A third of them, All nine]
      answer: All nine
  - view: log
  - add_group: audit
  - add: {member: C, group: audit}
  - expect: {group: audit, counts: [3], processed: 9, lag: 0}
  - expect: {group: billing, rebalances: 0}
  - say: >
      Each group gets every message and has offsets of its own. Members share only
      within a group, and billing noticed nothing.
  - ask:
      question: C hangs, and nine more orders arrive. Who falls behind?
      choices: [Both groups, Only audit, Neither]
      answer: Only audit
  - freeze: C
  - produce: 9
  - expect: {group: billing, processed: 18, lag: 0}
  - expect: {group: audit, lag: 9}
  - say: Audit is nine behind, and billing is up to date. Lag belongs to a group, not to a topic.
  - thaw: C
  - expect: {group: audit, processed: 18, lag: 0}
  - add_topic: {refunds: 2}
  - view: {tab: grid, group: billing}
  - ask:
      question: D joins billing, and subscribes to orders and to a new topic, refunds. Who will read refunds?
      choices: [Only D, "A, B and D", Nobody]
      answer: Only D
  - add: {member: D, topics: [orders, refunds]}
  - expect: {member: D, topic: refunds, owns: 2}
  - produce: {topic: refunds, count: 4}
  - expect: {topic: refunds, committed: 2}
  - say: >
      One group now reads two topics. A partition goes only to a member that
      subscribes to its topic. Press g to look at the other group.
