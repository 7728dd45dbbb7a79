title: Leaving against dying
about: A clean stop hands over at once. A crash costs a session timeout, and duplicates.
topics: {numbers: 5}
modes: [eager, cooperative, consumer]
static: false
rate: 30
steps:
  - note: Three members share five partitions, and each commits once a second.
  - add: [A, B, C]
  - expect: {counts: [2, 2, 1], processed: {min: 30}}
  - ask:
      question: C stops cleanly. How many of its messages will be processed a second time?
      choices: [None, Those since its last commit, All of them]
      answer: None
  - stop: C
  - expect: {counts: [3, 2], lost: 0, lag: {max: 60}, duplicates: 0}
  - say: >
      C committed, then said goodbye, so the broker knew at once. The handover took
      {took}, and nothing was processed twice.
  - ask:
      question: Now B crashes in the middle of its work. When does A take over?
      choices: [As the connection breaks, After a timeout, Never]
      answer: After a timeout
  - kill: {member: B, working: true}
  - expect: {member: B, status: killed}
  - note: >
      B is dead, but a broken connection tells the broker nothing. It waits for
      heartbeats until the session ends, after 45 s by default. Watch B's lag grow.
  - expect: {counts: [5], lost: {min: 2}, duplicates: {min: 1}}
  - wait: 2s
  - say: >
      That cost {paused} partition-seconds. A went on from B's last commit, so
      {duplicates} of the messages came again. Consumers must be able to bear that.
