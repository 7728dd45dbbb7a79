title: Lag
about: Lag grows in a flood, and more consumers drain it, until the partitions run out.
topics: {numbers: 4}
rate: 0
work_time: 50ms
timeout: 2m
steps:
  - note: A starts to read, and messages trickle in.
  - add: A
  - expect: {counts: [4]}
  - produce: 1
  - wait: 700ms
  - produce: 1
  - wait: 700ms
  - produce: 1
  - wait: 700ms
  - produce: 1
  - expect: {processed: 4, lag: 0}
  - say: >
      Lag is the end of the log minus the group's commit: what is still to do.
      At a trickle, the next commit brings it back to zero.
  - ask:
      question: A handles 20 messages a second. What does the lag do when 50 a second arrive?
      choices: [It stays close to zero, It settles at 30, It grows and grows]
      answer: It grows and grows
  - view: lag
  - rate: 50
  - expect: {lag: {min: 200}}
  - rate: 20
  - say: >
      The lag is {lag}, and grew by about 30 a second. Kafka does not slow the
      producer down. We have eased it to A's pace, so that you can look.
  - ask:
      question: The flood of 50 a second returns, and three more members join. Now what?
      choices: [The lag goes on growing, The lag stays as it is, The lag drains]
      answer: The lag drains
  - rate: 50
  - add: [B, C, D]
  - expect: {counts: [1, 1, 1, 1], lag: {max: 60}, timeout: 10m}
  - say: >
      Four members handle 80 a second, so they have caught up. What is left is the
      sawtooth between one commit and the next.
  - ask:
      question: Now 110 a second arrive, and we add two more members. Will six keep up?
      choices: [Six can handle 120 a second, Only four can work]
      answer: Only four can work
  - view: grid
  - add: [E, F]
  - expect: {counts: [1, 1, 1, 1, 0, 0]}
  - rate: 110
  - expect: {lag: {min: 280}, idle: 2}
  - say: >
      The partitions have run out. {idle} got none, and the lag grew. A consumer
      group needs more partitions or faster work: press P twice to try.
