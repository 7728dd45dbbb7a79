title: Reprocessing
about: A stopped group's offsets are reset, to read again or to skip ahead.
topics: {orders: 2}
modes: [eager, consumer]
static: false
work_time: 150ms
rate: 0
steps:
  - view: log
  - produce: 12
  - add: A
  - expect: {processed: 12, committed: 6}
  - say: >
      A has processed twelve orders, but with a bug from offset 2 on. The orders
      are still in the log, so the mended code could do them again.
  - ask:
      question: We restart A with auto.offset.reset=earliest. How many orders does it read again?
      choices: [None, Eight, All twelve]
      answer: None
  - stop: A
  - expect: {counts: []}
  - add: {member: A, from: beginning}
  - expect: {counts: [2]}
  - wait: 1s
  - expect: {processed: 12, duplicates: 0}
  - say: >
      That setting is only for a partition with no valid commit. To go back, reset
      the commits themselves. Kafka allows that only while the group is empty.
  - stop: A
  - reset: 2
  - expect: {counts: [], committed: 2, lag: 8}
  - ask:
      question: We stopped A, and did what kafka-consumer-groups.sh --reset-offsets --to-offset 2 does. How many will A process?
      choices: [Four, Eight, Twelve]
      answer: Eight
  - add: A
  - expect: {processed: 20, duplicates: 8, committed: 6}
  - say: >
      Offsets 2 to 5 of both partitions came again, with all that their work sets
      off, such as emails. No other group was touched.
  - stop: A
  - produce: 6
  - expect: {counts: [], lag: 6}
  - ask:
      question: A is down, and six more orders wait. We reset to the latest offset, and start A. What becomes of the six?
      choices: [They are deleted, They stay unread, They are read last]
      answer: They stay unread
  - reset: latest
  - add: A
  - expect: {counts: [2], skipped: 6, processed: 20, lag: 0, start: 0, end: 9}
  - say: >
      A reset moves commits, never messages. It can go back only as far as
      retention has kept the log, and --shift-by 1 gets past a poison message.
