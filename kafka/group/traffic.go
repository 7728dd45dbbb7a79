package group

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
)

// Delivery is a message with what became of it.
type Delivery struct {
	input.Message
	At time.Duration
	// Arrival is that of the member that processed it.
	Arrival int
	// Duplicate means that the group had processed it before.
	Duplicate bool
	// Early means that a share group has since processed a record that came before it.
	Early bool
}

// Typed is a message that the user typed, with who has processed it.
type Typed struct {
	input.Message
	// At is when it was sent or last processed.
	At time.Duration
	// By has the latest delivery in each group and to each reader.
	By []Delivery
}

// replay is a run of messages that a partition's new owner is processing again.
type replay struct {
	member      *Member
	first, last int64
	count       int64
}

func (s *State) applyTraffic(t *input.Traffic) {
	s.Produced += int64(t.Produced)
	for _, g := range s.Groups {
		g.noteWritten(t.Written)
	}
	for _, message := range t.Sent {
		if message.Poison {
			s.poisoned(message)
		} else {
			s.typed(message)
		}
	}
	for _, message := range t.Processed {
		if g := s.Group(message.Group); g != nil {
			g.process(message)
		} else if r := s.Reader(message.Member); r != nil && message.Group == "" {
			s.read(r, message)
		}
	}
}

func (s *State) poisoned(message input.Message) {
	for _, g := range s.Groups {
		if row := g.Partition(message.TopicPartition); row != nil || slices.Contains(g.Setup.Topics, message.Topic) {
			row = g.row(message.TopicPartition)
			row.Poison = row.Poison.marked(Run{message.Offset, message.Offset})
		}
	}
	s.emit(Event{Type: EventPoisoned, Topic: message.Topic, Partitions: []int32{message.Partition}, Offsets: []int64{message.Offset}})
}

// typed returns the record of a typed message, telling of it the first time: a
// member can have the message before the producer has its acknowledgement. It
// returns nil for one that is no longer held.
func (s *State) typed(message input.Message) *Typed {
	if at := slices.IndexFunc(s.Typed, func(t Typed) bool { return t.TopicPartition == message.TopicPartition && t.Offset == message.Offset }); at >= 0 {
		return &s.Typed[at]
	}
	if message.Offset < s.typedUpTo[message.TopicPartition] {
		return nil
	}
	if s.typedUpTo == nil {
		s.typedUpTo = map[input.TopicPartition]int64{}
	}
	s.typedUpTo[message.TopicPartition] = message.Offset + 1
	message.Group, message.Member, message.DeliveryCount = "", "", 0
	s.Typed = keepLast(append(s.Typed, Typed{Message: message, At: s.Now}), keptTyped)
	s.emit(Event{Type: EventSent, Topic: message.Topic, Record: recordOf(message)})
	return &s.Typed[len(s.Typed)-1]
}

// deliver notes a processed message.
func (s *State) deliver(d Delivery) {
	s.Messages = keepLast(append(s.Messages, d), keptMessages)
	s.MessageCount++
	if !d.Typed {
		return
	}
	if typed := s.typed(d.Message); typed != nil {
		others := without(typed.By, func(old Delivery) bool { return old.Group == d.Group && (d.Group != "" || old.Member == d.Member) })
		typed.At, typed.By = s.Now, keepLast(append(others, d), keptTyped)
	}
}

func recordOf(message input.Message) *Record {
	return &Record{Partition: message.Partition, Offset: message.Offset, Key: message.Key, Value: message.Value}
}

func (g *Group) process(message input.Message) {
	m := g.Member(message.Member)
	if m == nil {
		return
	}
	s, row := g.state, g.row(message.TopicPartition)
	delivery := Delivery{Message: message, At: s.Now, Arrival: m.Arrival, Duplicate: g.noteDone(row, message.Offset)}
	g.Processed++
	m.Processed++
	row.work.countMessage(s.Now)
	row.origin.reach(message.Offset)
	row.FirstRead = cmp.Or(row.FirstRead, input.Known(message.Offset))
	// An expired member finishes its message while the next owner is reading on.
	if !m.Expired {
		row.position = message.Offset + 1
	}
	row.processed = max(row.processed, message.Offset+1)
	switch {
	case g.Setup.Shares():
		g.noteShared(m, row, delivery)
	case delivery.Duplicate:
		g.countDuplicate(m, row, message.Offset)
	default:
		g.publishDuplicates(row)
		g.noteOrder(message)
	}
	if row.position == row.processed {
		row.lostIn = nil
	}
	if row.position == row.processed || m.Expired {
		g.publishDuplicates(row)
	}
	if s.deliver(delivery); message.Typed {
		g.emitFor(m, Event{Type: EventReceived, Topic: message.Topic, Record: recordOf(message), DeliveryCount: message.DeliveryCount})
	}
}

func (g *Group) countDuplicate(m *Member, row *Partition, offset int64) {
	g.Duplicates++
	m.Duplicates++
	row.Duplicates++
	if row.rereadFrom <= offset && offset < row.rereadEnd {
		row.rereadFrom = offset + 1
	} else if r := cmp.Or(row.lostIn, row.assignedIn); r != nil {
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

func (g *Group) publishDuplicates(row *Partition) {
	if r := row.replay; r != nil {
		row.replay = nil
		g.emitFor(r.member, Event{
			Type: EventDuplicated, Topic: row.Topic, Partitions: []int32{row.Partition},
			Repeat: &Repeat{Count: r.count, First: r.first, Last: r.last},
		})
	}
}

// awaitsReplay reports whether the row's owner may yet process duplicates.
func (r *Partition) awaitsReplay() bool {
	return r.Owner != nil && r.Owner.Local && max(r.position, r.Committed.N) < r.processed
}
