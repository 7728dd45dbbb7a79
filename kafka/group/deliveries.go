package group

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
)

// This file follows the records of a playground's share group. Its members process one
// partition side by side, so there is no position to go by: each offset counts by itself.

// The event types of a share group's records.
const (
	EventRedelivered EventType = "redelivered"
	EventAckRefused  EventType = "ack_refused"
)

// SkipDeliveryLimit is the reason for a skip when a share group has given a record up.
const SkipDeliveryLimit = "delivery limit reached"

// withinPartition is the Reason of an EventOutOfOrder in a share group.
const withinPartition = "within a partition"

const (
	// maxInFlight is the most records that Kafka lets be under way on one share partition,
	// and so bounds how far a record can be overtaken.
	maxInFlight = 4000
	// reportPatience is how long a member's word on a record may trail the broker's.
	reportPatience = time.Second
)

// shareTrace is what a row keeps of a share group's records.
type shareTrace struct {
	// ahead has the records, in order, that an earlier one may yet be processed after.
	ahead []keyedRecord
	// written has the offsets that are known to be records, and began the first start offset
	// that was seen. Records before that one were never the group's to process.
	written Runs
	began   input.Offset
	// Offsets below audited have been checked for records that were given up. Those below
	// passed are next, and the broker was done with them at passedAt.
	audited, passed int64
	passedAt        time.Duration
}

type keyedRecord struct {
	offset int64
	key    int32
}

func (g *Group) redelivered(m *Member, rows []*Partition, r *input.Report) {
	if len(rows) != 1 || r.Records <= 0 || r.Offset+r.Records < r.Offset {
		return
	}
	row, run := rows[0], Run{r.Offset, r.Offset + r.Records - 1}
	row.Redelivered = row.Redelivered.marked(run)
	g.Redelivered += r.Records
	g.MostDeliveries = max(g.MostDeliveries, r.DeliveryCount)
	g.LastRedelivery = Redelivery{row.TopicPartition, run, r.DeliveryCount, m.Label, g.now()}
	g.emitFor(m, Event{
		Type: EventRedelivered, Topic: row.Topic, Partitions: []int32{row.Partition}, DeliveryCount: r.DeliveryCount,
		Repeat: &Repeat{Count: r.Records, First: run.First, Last: run.Last}, Source: Reported,
	})
}

// Redelivery is a run of records that a member got, and that had been handed out before.
type Redelivery struct {
	input.TopicPartition
	Run
	DeliveryCount int32
	Member        string
	At            time.Duration
}

// noteShared takes a record that a share consumer has processed.
func (g *Group) noteShared(m *Member, row *Partition, d Delivery) {
	row.FirstRead = input.Known(min(row.FirstRead.N, d.Offset))
	if m.work == nil {
		m.work = map[input.TopicPartition]workMeter{}
	}
	work := m.work[row.TopicPartition]
	work.countMessage(g.now())
	m.work[row.TopicPartition] = work
	row.position = row.processed // no new owner has anything to replay
	if d.Duplicate {
		g.countSharedDuplicate(m, row, d.Offset)
		return
	}
	t := &row.shareTrace
	at, _ := slices.BinarySearchFunc(t.ahead, d.Offset, func(r keyedRecord, offset int64) int { return cmp.Compare(r.offset, offset) })
	later := slices.DeleteFunc(t.ahead[at:], func(r keyedRecord) bool {
		if r.key == d.KeyNumber {
			row.Early = row.Early.marked(Run{r.offset, r.offset})
			g.countEarly(1)
			g.state.markEarly(g.Name, input.Position{TopicPartition: row.TopicPartition, Offset: r.offset})
		}
		return r.key == d.KeyNumber
	})
	t.ahead = keepLast(slices.Insert(t.ahead[:at+len(later)], at, keyedRecord{d.Offset, d.KeyNumber}), maxInFlight)
	if len(row.done) == 1 && row.Committed.N > row.done[0].First {
		t.ahead = t.ahead[:0] // nothing before them is outstanding
	}
}

// WorkBy is Work, but of one holder alone if that is an in-process share consumer.
func (r *Partition) WorkBy(m *Member, now time.Duration) Work {
	if m.Mode != input.ModeShare {
		return r.Work(now)
	}
	work := m.work[r.TopicPartition]
	return work.counted(now)
}

// markEarly marks a message among the recent ones. A row keeps too few runs to go by.
func (s *State) markEarly(group string, at input.Position) {
	for i := range slices.Backward(s.Messages) {
		if d := &s.Messages[i]; d.Offset == at.Offset && d.TopicPartition == at.TopicPartition && d.Group == group && !d.Duplicate {
			d.Early = true
			return
		}
	}
}

// countSharedDuplicate gathers each member's duplicates on a partition into one event.
// No rebalance is charged: a record comes again when its lock ends, whoever is assigned.
func (g *Group) countSharedDuplicate(m *Member, row *Partition, offset int64) {
	g.Duplicates++
	m.Duplicates++
	row.Duplicates++
	at := slices.IndexFunc(g.repeats, func(r sharedRepeat) bool { return r.member == m.Label && r.TopicPartition == row.TopicPartition })
	if at < 0 {
		at, g.repeats = len(g.repeats), append(g.repeats, sharedRepeat{row.TopicPartition, Repeat{First: offset, Last: offset}, m.Label, g.now()})
	}
	r := &g.repeats[at]
	r.Repeat = Repeat{Count: r.Count + 1, First: min(r.First, offset), Last: max(r.Last, offset)}
}

// sharedRepeat is the duplicates that a member has processed since a time, and no event has told of.
type sharedRepeat struct {
	input.TopicPartition
	Repeat
	member string
	since  time.Duration
}

// publishRepeats tells of those that have been gathered for long enough, or of all if now is set.
func (g *Group) publishRepeats(now bool) {
	const gatherFor = 250 * time.Millisecond
	for len(g.repeats) > 0 && (now || g.now()-g.repeats[0].since >= gatherFor) {
		r := g.repeats[0]
		g.repeats = g.repeats[1:]
		m := cmp.Or(g.Member(r.member), &Member{Label: r.member, ClientID: r.member})
		g.emitFor(m, Event{Type: EventDuplicated, Topic: r.Topic, Partitions: []int32{r.Partition}, Repeat: &r.Repeat})
	}
}

func (g *Group) noteWritten(records []input.Position) {
	if !g.Setup.Shares() {
		return
	}
	for _, record := range records {
		if row := g.Partition(record.TopicPartition); row != nil {
			row.shareTrace.written = row.shareTrace.written.marked(Run{record.Offset, record.Offset})
		}
	}
}

// noteGivenUp counts as skipped the records that nobody processed, and that the broker is
// done with all the same. A record's deliveries can all go to members that die with it
// unseen, so those that the producer wrote count as well as those seen to come again.
func (g *Group) noteGivenUp() {
	outsiders := slices.ContainsFunc(g.Members, func(m *Member) bool { return !m.Local })
	for _, row := range g.Partitions {
		t, done := &row.shareTrace, row.Committed.N
		if row.Share.Lag == input.Known(0) { // Kafka stores the start offset only with the next change
			done = max(done, row.End.N)
		}
		if outsiders { // they may have processed anything, and tell nothing
			t.audited = max(t.audited, done)
		}
		if !t.began.Known {
			t.began = row.Committed
		}
		if !row.Committed.Known || g.now()-t.passedAt < reportPatience {
			continue
		}
		candidates := slices.Clone(row.Redelivered)
		for _, run := range t.written {
			candidates = append(candidates, Run{max(run.First, t.began.N), run.Last})
		}
		for _, run := range candidates {
			if run = (Run{max(run.First, t.audited, row.Start.N), min(run.Last, t.passed-1, done-1)}); run.Len() > 0 {
				g.skip(nil, row, run, SkipDeliveryLimit)
			}
		}
		t.audited, t.passed, t.passedAt = min(max(t.audited, t.passed), done), done, g.now()
	}
}
