title: The two timeouts
about: The session timeout finds a dead process, and the poll interval a hung one.
topics: {numbers: 4}
modes: [eager, cooperative, consumer]
static: false
max_poll_interval: 10s
rate: 10
steps:
  - note: Three members share four partitions.
  - add: [A, B, C]
  - expect: {counts: [2, 1, 1]}
  - say: >
      A consumer's own code calls poll for messages, while a background thread
      sends the heartbeats. Each of the two has a timeout.
  - say: >
      session.timeout.ms limits the time between heartbeats, and
      max.poll.interval.ms that between polls. By default, 45 s and 5 minutes.
  - ask:
      question: Here both are shorter. C's process dies. Which timeout frees its partitions?
      choices: [The session timeout, The poll interval, Both have to run out]
      answer: The session timeout
  - kill: C
  - note: C's heartbeats have stopped, and the coordinator counts down.
  - expect: {counts: [2, 2], trigger: timed out}
  - say: >
      The coordinator removed C for its silence. It never sees calls to poll,
      so the session is all that it has to go by.
  - ask:
      question: B's code hangs, say on a database call, but its process lives. Who ends that?
      choices: [The coordinator, Nobody ever, B's own client]
      answer: B's own client
  - freeze: B
  - note: B still heartbeats, so its session never ends. But its poll interval of 10 s is running out.
  - expect: {member: B, status: expired, trigger: stopped polling}
  - expect: {counts: [4]}
  - say: >
      After 10 s with no poll, B's heartbeat thread left the group for it, and A
      took over. B's code still hangs, and knows nothing of this.
  - ask:
      question: B's call returns at last. It finishes its work and commits. What happens to that commit?
      choices: [It is accepted, It is refused, It is held for later]
      answer: It is refused
  - thaw: B
  - expect: {member: B, errors: {OffsetCommit: UNKNOWN_MEMBER_ID}}
  - expect: {counts: [2, 2]}
  - view: events
  - say: >
      B was no member, and its commit would have undone A's. In Java this is
      CommitFailedException. B joined again at its next poll.
  - say: >
      If honest work takes this long, a longer session is no help. Raise
      max.poll.interval.ms, or take less at a time with max.poll.records.
