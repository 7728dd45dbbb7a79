title: Sharing a topic
about: Two consumers split five partitions, and each message reaches one of them.
topics: {numbers: 5}
rate: 0
steps:
  - produce: 10
  - expect: {end: 2}
  - say: >
      This topic has five partitions, one on each row, with two messages in each.
      Nobody has read them. Consumer A is about to join the group.
  - add: {member: A, from: beginning}
  - expect: {counts: [5], processed: 10, lag: 0}
  - say: >
      Alone in its group, A owns all five. It has read the ten messages and
      committed: the broker now remembers how far the group has come.
  - ask:
      question: B joins the same group. What becomes of the five partitions?
      choices: [Both of them read all five, They are split 3 and 2, B waits as a spare]
      answer: They are split 3 and 2
  - add: {member: B, from: beginning}
  - expect: {counts: [3, 2]}
  - say: >
      Within a consumer group, a partition has exactly one owner. Sharing them out anew is
      a rebalance, and the flash was A giving partitions up.
  - ask:
      question: B asked to read from the beginning. How many of the ten messages has it had?
      choices: [All ten, Those on its own partitions, None]
      answer: None
  - view: members
  - wait: 1s
  - expect: {member: B, processed: 0}
  - say: >
      B has processed nothing. Offsets belong to the group, and the group has
      committed. "From the beginning" counts only where it has no commit.
  - view: messages
  - ask:
      question: Now we send two messages of our own. Who gets each one?
      choices: [Both members, Its partition's owner, Whichever one asks first]
      answer: Its partition's owner
  - produce: {value: hello, key: red}
  - produce: {value: world, key: pink}
  - expect: {processed: 12, lag: 0, duplicates: 0}
  - say: >
      Each reached exactly one member. Its key chose the partition, which has one
      owner in a consumer group. Press p to send one yourself.
