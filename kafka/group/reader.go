package group

import (
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/input"
)

// Reader is a consumer that assigns itself partitions. It is in no group and
// commits nothing, so only it knows where it is.
type Reader struct {
	Name string
	// Next is the offset that it will read next on each of its partitions, and
	// From where it started or last had to jump to.
	Next, From map[input.TopicPartition]int64
	Processed  int64
	// First is the lowest offset that it has processed.
	First input.Offset
}

// Reader returns the named reader, or nil.
func (s *State) Reader(name string) *Reader {
	for _, r := range s.Readers {
		if r.Name == name {
			return r
		}
	}
	return nil
}

func (s *State) applyReading(reading *input.Reading) {
	r := s.Reader(reading.Reader)
	if len(reading.Positions) == 0 {
		if r != nil {
			s.Readers = without(s.Readers, func(other *Reader) bool { return other == r })
			s.emit(Event{Type: EventClosed, Reader: r.Name})
		}
		return
	}
	if r == nil {
		r = &Reader{Name: reading.Reader, Next: map[input.TopicPartition]int64{}, From: map[input.TopicPartition]int64{}}
		s.Readers = append(s.Readers, r)
	}
	for _, p := range reading.Positions {
		r.Next[p.TopicPartition], r.From[p.TopicPartition] = p.Offset, p.Offset
	}
	s.emitPositions(Event{Type: EventReading, Reader: r.Name}, reading.Positions)
}

func (s *State) read(r *Reader, message input.Message) {
	r.Processed++
	r.Next[message.TopicPartition] = message.Offset + 1
	if !r.First.Known || message.Offset < r.First.N {
		r.First = input.Known(message.Offset)
	}
	if s.deliver(Delivery{Message: message, At: s.Now}); message.Typed {
		s.emit(Event{Type: EventReceived, Reader: r.Name, Topic: message.Topic, Record: recordOf(message)})
	}
}

// emitPositions tells e once for each topic, with its partitions and offsets.
func (s *State) emitPositions(e Event, positions []input.Position) {
	positions = slices.SortedStableFunc(slices.Values(positions), func(a, b input.Position) int { return a.Compare(b.TopicPartition) })
	for i, p := range positions {
		e.Topic, e.Partitions, e.Offsets = p.Topic, append(e.Partitions, p.Partition), append(e.Offsets, p.Offset)
		if i+1 == len(positions) || positions[i+1].Topic != p.Topic {
			s.emit(e)
			e.Partitions, e.Offsets = nil, nil
		}
	}
}

// formatOffsets writes "offset 2", "offsets 2, 5" or, for many, their range.
func formatOffsets(offsets []int64) string {
	const many = 6
	switch least, most := slices.Min(offsets), slices.Max(offsets); {
	case least == most:
		return fmt.Sprint("offset ", least)
	case len(offsets) > many:
		return fmt.Sprintf("offsets between %d and %d", least, most)
	}
	return "offsets " + strings.ReplaceAll(strings.Trim(fmt.Sprint(offsets), "[]"), " ", ", ")
}
