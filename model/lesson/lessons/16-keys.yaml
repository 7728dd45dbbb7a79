title: Keys, skew and order
about: A key keeps its messages in order, a hot key swamps one member, and a new partition breaks the order.
topics: {orders: 4}
modes: [eager, consumer]
keys: {count: 12, hot: 0.8}
work_time: 100ms
rate: 0
timeout: 2m
steps:
  - note: Four members share four partitions.
  - add: [A, B, C, D]
  - expect: {counts: [1, 1, 1, 1]}
  - view: messages
  - ask:
      question: A message can have a key, such as a customer's id. We send three with the key k1. Where do they go?
      choices: [To one partition, To three in turn, To the least busy]
      answer: To one partition
  - produce: {key: k1, value: created}
  - produce: {key: k1, value: paid}
  - produce: {key: k1, value: shipped}
  - expect: {on: 1, end: 3, processed: 3, out_of_order: 0}
  - say: >
      The producer takes the key's hash modulo the number of partitions. A consumer
      group keeps order only within a partition, so this keeps a key in order.
  - view: grid
  - ask:
      question: The four can handle 40 a second. Now 25 a second arrive, 80% of them for k1. Where does lag build up?
      choices: [Nowhere, On all four partitions, On one partition]
      answer: On one partition
  - rate: 25
  - expect: {on: 1, lag: {min: 60}}
  - expect: {on: [0, 2, 3], lag: {max: 15}}
  - rate: 0
  - say: >
      k1 is a hot key, and such an uneven load is called skew. One member gets
      more than its 10 a second, and no number of others can help it.
  - ask:
      question: While k1 has a backlog, we add a fifth partition. What happens to the order of k1's messages?
      choices: [Kafka keeps it, New overtake old, The old ones move over]
      answer: New overtake old
  - view: log
  - produce: 100
  - add_partition: 1
  - produce: 20
  - expect: {on: 2, end: {min: 15}}
  - note: Modulo five, k1 goes to partition 2. Its older messages still wait on partition 1.
  - expect: {counts: [2, 1, 1, 1], out_of_order: {min: 5}}
  - say: >
      {out_of_order} messages have overtaken older ones of their key. And k1 is as hot as ever,
      only elsewhere. Drain the lag before you add partitions.
