package group

import (
	"cmp"
	"slices"
	"time"
)

// Delivery is a message with what became of it.
type Delivery struct {
	Message
	At time.Duration
	// Arrival is that of the member that processed it.
	Arrival int
	// Duplicate means that the group had processed it before.
	Duplicate bool
}

// replay is a run of messages that a partition's new owner is processing again.
type replay struct {
	member      *Member
	first, last int64
	count       int64
}

func (s *State) applyTraffic(t *Traffic) {
	s.Produced += int64(t.Produced)
	for _, message := range t.Sent {
		s.typed(message)
	}
	for _, message := range t.Processed {
		if g := s.Group(message.Group); g != nil {
			g.process(message)
		}
	}
}

// typed returns the record of a typed message, telling of it the first time. A
// member can have the message before the producer has its acknowledgement.
func (s *State) typed(message Message) *Delivery {
	at := slices.IndexFunc(s.Typed, func(d Delivery) bool { return d.TP == message.TP && d.Offset == message.Offset })
	if at < 0 {
		message.Group, message.Member = "", ""
		s.Typed = keepLast(append(s.Typed, Delivery{Message: message, At: s.Now}), keptTyped)
		s.emit(Event{Type: EventSent, Topic: message.Topic, Record: recordOf(message)})
		at = len(s.Typed) - 1
	}
	return &s.Typed[at]
}

func recordOf(message Message) *Record {
	return &Record{Partition: message.Partition, Offset: message.Offset, Key: message.Key, Value: message.Value}
}

func (g *Group) process(message Message) {
	m := g.Member(message.Member)
	if m == nil {
		return
	}
	s, row := g.state, g.row(message.TP)
	// A group reads each partition in order, so whatever lies below the highest
	// offset processed has been processed before.
	delivery := Delivery{Message: message, At: s.Now, Arrival: m.Arrival, Duplicate: message.Offset < row.processed}
	s.Messages = keepLast(append(s.Messages, delivery), keptMessages)
	s.MessageCount++
	g.Processed++
	m.Processed++
	row.position = message.Offset + 1
	row.processed = max(row.processed, row.position)
	if delivery.Duplicate {
		g.countDuplicate(m, row, message.Offset)
	}
	if row.position == row.processed {
		row.lostIn = nil
		g.publishDuplicates(row)
	}
	if message.Typed {
		*s.typed(message) = delivery
		g.emitFor(m, Event{Type: EventReceived, Topic: message.Topic, Record: recordOf(message)})
	}
}

func (g *Group) countDuplicate(m *Member, row *Row, offset int64) {
	g.Duplicates++
	m.Duplicates++
	row.Duplicates++
	if r := cmp.Or(row.lostIn, row.assignedIn); r != nil {
		r.Duplicates++
	}
	if row.replay != nil && row.replay.member != m {
		g.publishDuplicates(row)
	}
	if row.replay == nil {
		row.replay = &replay{member: m, first: offset}
	}
	row.replay.last = offset
	row.replay.count++
}

func (g *Group) publishDuplicates(row *Row) {
	if r := row.replay; r != nil {
		row.replay = nil
		g.emitFor(r.member, Event{
			Type: EventDuplicated, Topic: row.Topic, Partitions: []int32{row.Partition},
			Repeat: &Repeat{Count: r.count, First: r.first, Last: r.last},
		})
	}
}

// awaitsReplay reports whether the row's owner may yet process duplicates.
func (r *Row) awaitsReplay() bool {
	return r.Owner != nil && r.Owner.Local && max(r.position, r.Committed.N) < r.processed
}
