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

// leaveReason is what Java's consumer gives.
const leaveReason = "consumer poll timeout has expired."

// expiry is what a member knew when its poll interval passed.
type expiry struct {
	id         string
	generation int32
	// positions has the next offset on each partition that it had processed from.
	positions map[input.TopicPartition]int64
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
	sleep(p.stopping, time.Until(p.hang.until))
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
	p.hang.since = time.Now() // it may have been frozen again meanwhile
	return nil
}

// leaveOverdue does what Java's heartbeat thread does. If it fails, the member is
// seen to time out.
func (p *process) leaveOverdue(client *kgo.Client) {
	switch {
	case p.mode.Protocol() == input.Consumer:
		leave := kmsg.NewPtrConsumerGroupHeartbeatRequest()
		leave.Group, leave.MemberID, leave.MemberEpoch = p.group, p.expiry.id, epochLeave
		if p.instanceID != "" {
			leave.InstanceID, leave.MemberEpoch = &p.instanceID, input.EpochAway
		}
		_, _ = leave.RequestWith(p.alive, client)
	case p.instanceID == "":
		leave := kmsg.NewPtrLeaveGroupRequest()
		leave.Group, leave.MemberID = p.group, p.expiry.id
		leave.Members = []kmsg.LeaveGroupRequestMember{{MemberID: p.expiry.id, Reason: new(leaveReason)}}
		_, _ = leave.RequestWith(p.alive, client)
	}
}

// finishLate finishes the message in hand, as an application does that knows nothing
// of its leaving. It returns what there is to commit.
func (p *process) finishLate() map[input.TopicPartition]int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	positions, t := maps.Clone(p.expiry.positions), p.inHand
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
	request.Group, request.MemberID, request.Generation = p.group, p.expiry.id, p.expiry.generation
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
		return // the poller reports a broker that does not answer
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

// watchPolls ends p's client if its application ever goes a whole interval without polling.
func (s *supervisor) watchPolls(m *member, p *process) {
	var due <-chan time.Time
	for {
		select {
		case <-p.stopping.Done():
			return
		case <-p.hang.began:
		case <-due:
		}
		due = nil
		if wait, again := s.expireIfDue(m, p); again {
			due = time.After(wait)
		}
	}
}

func (s *supervisor) expireIfDue(m *member, p *process) (wait time.Duration, again bool) {
	s.labLock.Lock()
	defer s.labLock.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch wait = p.timing.poll - time.Since(p.hang.since); {
	case !p.hang.active() || p.stopping.Err() != nil || s.closed:
		return 0, false
	case wait > 0:
		return wait, true
	case p.assignment.memberID == "": // it is not in the group yet, so it has nothing to leave
		return retryBackoff, true
	}
	last := &expiry{id: p.assignment.memberID, generation: p.assignment.generation, positions: map[input.TopicPartition]int64{}}
	for tp, held := range p.assignment.leases {
		if held.next > 0 {
			last.positions[tp] = held.next
		}
	}
	if t := p.inHand; t != nil && p.commitFirst && !t.committed {
		p.dropInHand()
	}
	p.report(input.Report{Kind: input.ReportExpired})
	p.die()

	next := s.newProcess(m, p.build, p.topics, p.timing)
	next.expiry, next.slow, next.hang.until = last, p.slow, p.hang.until
	if p.inHand != nil {
		next.inHand = &task{delivery: p.inHand.delivery, sent: p.inHand.sent, committed: p.inHand.committed}
	}
	next.hang.set(p.hang.reasons)
	next.wantFrozen.Store(p.hang.has(frozen))
	next.freeze(p.wantFrozen.Load()) // a thaw may have been under way
	s.launch(m, next)
	return 0, false
}
