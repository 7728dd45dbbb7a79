package lab

import (
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"partiscope/kafka/input"
)

// This file is max.poll.interval.ms, which neither client library has. When it passes,
// the member's client is cut off as in a kill, and a second process carries the member
// on: it leaves the group, waits out the hang, commits late, and joins again.

// hang is a set of reasons for which a member's application does not poll.
type hang int

const (
	frozen      hang = 1 << iota
	stuck            // on a poison message
	overrunning      // on a message that takes longer than the poll interval

	onMessage = stuck | overrunning
)

// leaveReason is what Java's consumer gives.
const leaveReason = "consumer poll timeout has expired."

// setHangs is the one place where a member stops or resumes polling. It needs the lock.
func (w *worker) setHangs(hangs hang) {
	switch {
	case hangs != 0 && w.hangs == 0:
		w.resumed, w.hungSince = make(chan struct{}), time.Now()
		select {
		case w.hung <- struct{}{}:
		default:
		}
	case hangs == 0 && w.hangs != 0:
		close(w.resumed)
		w.resumed = nil
	}
	w.hangs = hangs
}

// hangOn makes the member hang on a message for that long. It needs the lock.
func (w *worker) hangOn(t *task, reason hang, length time.Duration) {
	if w.halted {
		return // it is stopping, which ends any hang
	}
	w.inHand, w.hangEnds = t, time.Now().Add(length)
	if reason == stuck {
		w.report(t.report(input.ReportStuck))
	} else {
		w.report(input.Report{Kind: input.ReportOverrunning})
	}
	w.setHangs(w.hangs | reason)
}

// release ends a hang on a message.
func (w *worker) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.hangs&onMessage != 0 {
		w.report(input.Report{Kind: input.ReportReleased})
		w.setHangs(w.hangs &^ onMessage)
	}
}

// watchPolls ends p's client if its application ever goes a whole interval without polling.
func (l *Lab) watchPolls(m *member, p *process) {
	var due <-chan time.Time
	for {
		select {
		case <-p.stopping.Done():
			return
		case <-p.hung:
		case <-due:
		}
		due = nil
		if wait, again := l.expireIfDue(m, p); again {
			due = time.After(wait)
		}
	}
}

// lapse is what a member knew when its poll interval passed.
type lapse struct {
	id         string
	generation int32
	// positions has the next offset on each partition that it had processed from.
	positions map[input.TopicPartition]int64
}

func (l *Lab) expireIfDue(m *member, p *process) (wait time.Duration, again bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch wait = p.timing.poll - time.Since(p.hungSince); {
	case p.hangs == 0 || p.stopping.Err() != nil || l.closed:
		return 0, false
	case wait > 0:
		return wait, true
	case p.memberID == "": // it is not in the group yet, so it has nothing to leave
		return retryBackoff, true
	}
	last := &lapse{id: p.memberID, generation: p.generation, positions: map[input.TopicPartition]int64{}}
	for tp, held := range p.leases {
		if held.next > 0 {
			last.positions[tp] = held.next
		}
	}
	if t := p.inHand; t != nil && p.commitFirst && !t.committed {
		p.dropInHand()
	}
	p.report(input.Report{Kind: input.ReportExpired})
	p.die()

	next := l.newProcess(m, p.build, p.topics, p.timing)
	next.lapse, next.slow, next.hangEnds = last, p.slow, p.hangEnds
	if p.inHand != nil {
		next.inHand = &task{delivery: p.inHand.delivery, sent: p.inHand.sent, committed: p.inHand.committed}
	}
	next.setHangs(p.hangs)
	next.wantFrozen.Store(p.hangs&frozen != 0)
	next.freeze(p.wantFrozen.Load()) // a thaw may have been under way
	l.launch(m, next)
	return 0, false
}

// resume takes a member from the end of its poll interval to its next poll.
func (p *process) resume() error {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.OffsetCommit.Int16(), 9) // later ones name topics by id
	client, err := kgo.NewClient(append(p.settings.Franz(p.name, p.dialer), kgo.WithContext(p.alive), kgo.MaxVersions(versions))...)
	if err != nil {
		return errNoClient(err)
	}
	defer client.Close()
	p.leaveOverdue(client)
	sleep(p.stopping, time.Until(p.hangEnds))
	p.release()
	p.awaitPolling()
	if positions := p.finishLate(); len(positions) > 0 {
		p.commitLate(client, positions)
	}
	if p.stopping.Err() == nil {
		p.report(input.Report{Kind: input.ReportRejoining})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hungSince = time.Now() // it may have been frozen again meanwhile
	return nil
}

// leaveOverdue does what Java's heartbeat thread does. If it fails, the member is
// seen to time out.
func (p *process) leaveOverdue(client *kgo.Client) {
	switch {
	case p.mode.Protocol() == input.Consumer:
		leave := kmsg.NewPtrConsumerGroupHeartbeatRequest()
		leave.Group, leave.MemberID, leave.MemberEpoch = p.group, p.lapse.id, epochLeave
		if p.instanceID != "" {
			leave.InstanceID, leave.MemberEpoch = &p.instanceID, input.EpochAway
		}
		_, _ = leave.RequestWith(p.alive, client)
	case p.instanceID == "":
		leave := kmsg.NewPtrLeaveGroupRequest()
		leave.Group, leave.MemberID = p.group, p.lapse.id
		leave.Members = []kmsg.LeaveGroupRequestMember{{MemberID: p.lapse.id, Reason: new(leaveReason)}}
		_, _ = leave.RequestWith(p.alive, client)
	}
}

// finishLate finishes the message in hand, as an application does that knows nothing
// of its leaving. It returns what there is to commit.
func (p *process) finishLate() map[input.TopicPartition]int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	positions, t := maps.Clone(p.lapse.positions), p.inHand
	if t == nil || p.alive.Err() != nil {
		return positions
	}
	next := t.Offset + 1
	if t.poison > 0 {
		next = t.Offset // it has not got past it
		p.dropInHand()
	} else {
		t.mark = func() {} // its client is gone
		p.finish(t)
	}
	if !t.committed {
		positions[t.TopicPartition] = next
	}
	return positions
}

// commitLate sends a commit as the member that has left, and reports the answer.
func (p *process) commitLate(client *kgo.Client, positions map[input.TopicPartition]int64) {
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = p.group, p.lapse.id, p.lapse.generation
	if p.instanceID != "" {
		request.InstanceID = &p.instanceID
	}
	switch {
	case p.mode.Protocol() == input.Consumer:
		// Java's has no epoch by now. A group with no members takes that for an administrator's commit.
		request.Generation = -1
	case p.instanceID != "":
		// The broker may still list it, but Java's has given up its id by now.
		request.MemberID, request.InstanceID = "", nil
	}
	partitions := input.Partitions{}
	for tp := range positions {
		partitions.Add(tp)
	}
	for name, numbers := range partitions {
		topic := kmsg.OffsetCommitRequestTopic{Topic: name}
		for _, n := range numbers {
			offset := positions[input.TopicPartition{Topic: name, Partition: n}]
			topic.Partitions = append(topic.Partitions, kmsg.OffsetCommitRequestTopicPartition{
				Partition: n, Offset: offset, LeaderEpoch: -1, Metadata: new(p.commitMetadata(name)),
			})
		}
		request.Topics = append(request.Topics, topic)
	}
	response, err := request.RequestWith(p.alive, client)
	if err != nil {
		return // the observer tells of a broker that does not answer
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if code := kerr.TypedErrorForCode(partition.ErrorCode); code != nil {
				p.report(input.Report{Kind: input.ReportCommitRefused, Error: code.Message})
				return
			}
		}
	}
	p.report(input.Report{Kind: input.ReportCommitAccepted})
}
