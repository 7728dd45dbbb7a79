title: At least once, at most once
about: A crash repeats messages or loses them. Which of the two depends on when you commit.
topics: {orders: 1}
group: after
modes: [eager, consumer]
static: false
commit_interval: 3s
work_time: 300ms
rate: 0
steps:
  - view: log
  - add: A
  - expect: {counts: [1]}
  - produce: 2
  - expect: {committed: 2}
  - say: >
      Doing the work and committing it are two steps, and a crash can come between
      them. This group does the work first, and commits after it.
  - ask:
      question: A crashes just as it finishes a message, and B takes over. What becomes of that message?
      choices: [It is lost for good, It is done twice, It is done just once]
      answer: It is done twice
  - rate: 2
  - expect: {processed: {min: 4}}
  - kill: {member: A, working: true}
  - rate: 0
  - note: A is dead, with work done beyond its commit. B has to wait for A's session to end.
  - add: B
  - expect: {counts: [1], duplicates: {min: 1}, skipped: 0, lag: 0}
  - say: >
      B began at the last commit, and so repeated {duplicates} of A's messages. Nothing is
      lost, but some of it comes twice. This is at least once.
  - add_topic: {payments: 1}
  - add_group: {name: before, topics: [payments], commit: before}
  - view: {group: before}
  - add: {member: C, group: before}
  - expect: {group: before, counts: [1]}
  - produce: {topic: payments, count: 2}
  - expect: {group: before, processed: 2, committed: 2}
  - ask:
      question: A second group, on payments, commits each message first. C crashes just after a commit. What becomes of that message?
      choices: [It is never done, It is done twice, It is done just once]
      answer: It is never done
  - rate: 2
  - expect: {group: before, processed: {min: 3}}
  - kill: {member: C, working: true}
  - rate: 0
  - produce: {topic: payments, count: 2}
  - note: C is dead, with a commit beyond its work. D takes over when C's session ends.
  - add: {member: D, group: before}
  - expect: {group: before, counts: [1], skipped: 1, duplicates: 0, lag: 0}
  - expect: {group: after, counts: [1], lag: 0}
  - say: >
      D began after that message, and the lag on payments is zero as if all were
      well. Nothing comes twice, but some is lost. This is at most once.
  - say: >
      Most choose at least once, with idempotent work: safe to do twice. Exactly
      once takes storing the result and the offset in one transaction.
