title: The classic protocol
about: The coordinator, the leader, and the requests that make a rebalance.
topics: {numbers: 3}
modes: [eager]
static: false
steps:
  - view: wire
  - note: This page draws the requests that members really send. A starts.
  - add: A
  - expect: {member: A, owns: 3, sent: [FindCoordinator, JoinGroup, SyncGroup]}
  - say: >
      Each group has a coordinator: the broker that keeps its members and commits.
      A looked it up first. Step through the arrows with , and . at any caption.
  - expect: {member: A, heartbeats: {min: 1}}
  - say: >
      JoinGroup made A a member, and SyncGroup gave it partitions. Since then it
      sends heartbeats: small requests that say it is still there.
  - ask:
      question: B is about to join, so A will have to share. How does A find that out?
      choices: [B contacts it, The broker calls it, It asks the broker]
      answer: It asks the broker
  - add: B
  - expect: {member: A, errors: {Heartbeat: REBALANCE_IN_PROGRESS}, sent: JoinGroup}
  - expect: {counts: [2, 1]}
  - say: >
      A broker only ever answers. A's next heartbeat got REBALANCE_IN_PROGRESS,
      so A let go and joined again. B's JoinGroup was held until then.
  - ask:
      question: C joins next. Who works out which member gets which partition?
      choices: [One member, The coordinator, Each for itself]
      answer: One member
  - add: C
  - expect: {counts: [1, 1, 1], leader: A, rounds: {min: 1}}
  - say: >
      The coordinator names one member the leader: A, with the ★. It runs the
      assignor, and its SyncGroup carries everyone's share.
  - say: >
      Each round of joins begins a new generation, now {generation}. Heartbeats and commits
      carry that number, so a member that missed a round is refused.
  - ask:
      question: Now A, the leader, stops. What becomes of the group?
      choices: [It waits for A, B or C leads, The broker leads]
      answer: B or C leads
  - stop: A
  - expect: {counts: [2, 1], leader: [B, C], sent: LeaveGroup}
  - say: >
      A said goodbye with LeaveGroup, and {leader} leads generation {generation}. Any member
      will do: a leader has work only during a rebalance.
