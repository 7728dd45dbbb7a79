title: Where reading starts
about: The beginning, the end, a given offset, chosen partitions, and a log whose start has moved.
topics: {numbers: 3}
rate: 0
work_time: 120ms
steps:
  - view: log
  - produce: 18
  - expect: {start: 0, end: 6}
  - say: >
      Each partition is a log, and each message has an offset in it: here 0 to 5.
      A reader in no group chooses where to start. R1 will take the beginning.
  - read: {reader: R1, from: beginning}
  - expect: {reader: R1, first: 0, processed: 18}
  - say: R1 has read all 18 and waits at the end. Reading removed nothing from the log.
  - stop_reading: R1
  - ask:
      question: R2 starts from the end, and then three new messages arrive. How many does it read?
      choices: [None at all, Those three, All twenty-one]
      answer: Those three
  - read: {reader: R2, from: end}
  - wait: 1s
  - produce: 3
  - expect: {reader: R2, first: 6, processed: 3}
  - say: >
      From the end means only what comes next, and that is Kafka's default.
      R3 will ask for partitions 0 and 2 only, from offset 4.
  - stop_reading: R2
  - read: {reader: R3, partitions: [0, 2], from: 4}
  - expect: {reader: R3, first: 4, processed: 6}
  - say: >
      R3 read offsets 4, 5 and 6 of each. An offset means something only within its
      partition. Next we delete offsets 0 and 1, as retention would.
  - stop_reading: R3
  - delete: {before: 2}
  - expect: {start: 2, end: 7}
  - ask:
      question: R4 now asks for the beginning. What is the first offset that it reads?
      choices: [Offset zero, Offset two, Offset seven]
      answer: Offset two
  - read: {reader: R4, from: beginning}
  - expect: {reader: R4, first: 2, processed: 15}
  - say: >
      Offsets are never renumbered, so the beginning is now 2. A group starts from
      its commits. We will set those to 5, and then A joins.
  - add: {member: A, from: 5}
  - expect: {processed: 6, committed: 7}
  - say: >
      A read offsets 5 and 6, and the broker keeps its group's place. A reader's
      place is lost when it stops. Press R for a reader of your own.
