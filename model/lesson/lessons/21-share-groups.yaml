title: A share group keeps everyone busy
about: Six members all work on two partitions. The price is order, and a record can come again. It needs Kafka 4.2 with -b.
topics: {jobs: 2}
group: queue
modes: [share]
from: end
rate: 0
work_time: 300ms
steps:
  - add_group: {name: owners, mode: eager}
  - view: {group: owners}
  - note: First a consumer group. Six members join, on two partitions.
  - add: {member: [A, B, C, D, E, F], group: owners}
  - expect: {group: owners, members: 6, idle: 4}
  - rate: 9
  - expect: {group: owners, processed: {min: 20}, lag: {min: 18}}
  - say: >
      As in lesson 2, a consumer group gives each partition one owner. Two members
      work and fall behind, while four are idle and cannot help.
  - ask:
      question: Kafka 4.2 also has share groups. Six members join one, on the same two partitions. How many will work?
      choices: [Two of them, Four of them, All six]
      answer: All six
  - stop: {member: [A, B, C, D, E, F], group: owners}
  - view: {group: queue}
  - note: The consumer group stops, and six members join a share group.
  - add: [G, H, I, J, K, L]
  - expect: {counts: [1, 1, 1, 1, 1, 1]}
  - expect: {member: G, processed: {min: 2}}
  - expect: {member: H, processed: {min: 2}}
  - expect: {member: I, processed: {min: 2}}
  - expect: {member: J, processed: {min: 2}}
  - expect: {member: K, processed: {min: 2}}
  - expect: {member: L, processed: {min: 2}}
  - expect: {idle: 0, lag: {max: 12}}
  - say: >
      Three members hold each partition, and they keep up. The broker lends each
      record to one of them, who acknowledges it when done.
  - rate: 0
  - expect: {lag: 0}
  - ask:
      question: G turns slow, and twelve records arrive. What happens to those behind G's record in its partition?
      choices: [They wait until G is done, They overtake it, They all go to G]
      answer: They overtake it
  - view: messages
  - note: G takes three seconds over its record. Watch the offsets.
  - slow: G
  - produce: 12
  - expect: {lag: 0, out_of_order: {min: 3}}
  - say: >
      G's record came last, after higher offsets of its partition: those are marked
      early. A share group keeps no order, not even for one key.
  - speed_up: G
  - ask:
      question: L is killed after its work on a record, but before acknowledging it. What becomes of the record?
      choices: [It is lost for good, It waits for L to return, Another member gets it]
      answer: Another member gets it
  - rate: 12
  - kill: {member: L, working: true}
  - rate: 0
  - expect: {redelivered: {min: 1}, duplicates: {min: 1}, delivery_count: 2, lag: 0}
  - say: >
      L's connection closed, so the broker lent its record out again, with
      delivery count 2. The work was done twice.
  - expect: {members: 5}
  - ask:
      question: K hangs with a record in hand. Its connection and heartbeats go on. What frees the record?
      choices: [A rebalance, A timer on it, Only a restart of K]
      answer: A timer on it
  - note: K is frozen, and twelve records arrive. K takes one, and sits on it.
  - freeze: K
  - produce: 12
  - expect: {redelivered: {min: 2}, lag: 0}
  - say: >
      Each loan is a lock that runs out, in 30 s on a stock broker. Only that record
      waited. After five deliveries a broker gives a record up.
  - thaw: K
  - view: grid
  - rate: 9
  - say: >
      Choose a share group for independent jobs, and a consumer group where order
      matters. Press a: a new member gets work at once.
