package observe

import (
	"time"

	"partiscope/kafka/input"
)

// ageSearch dates the record at one group's commit on one partition.
type ageSearch struct {
	input.Position
	group *followedGroup
	index *timeIndex
	stage searchStage
	// written is the result, from the stage dated on.
	written time.Duration
	// leads marks one search of a group with no date yet, which goes before other groups' further ones.
	leads bool
	// queued is set while it is in a searchQueue. A later reading puts it back if it has more to do.
	queued bool
	// arrivedAfter is a time after which the watch saw a record arrive, if sawArrival.
	arrivedAfter      time.Duration
	sawArrival        bool
	retryAt, retryGap time.Duration
}

type searchStage int

const (
	searching searchStage = iota
	// dated waits for the next reading, which may show a record arriving.
	dated
	reported
	abandoned
)

// needsCheck reports whether a record that was seen to arrive has yet to show that the log's
// timestamps are the times of arrival. That can be long after a date was reported.
func (s *ageSearch) needsCheck() bool { return s.sawArrival && !s.index.current }

func (s *ageSearch) hasWork() bool {
	return s.stage == searching || s.stage != abandoned && s.needsCheck()
}

// nextLookup returns the time that a search with work needs looked up, or else ends the search.
func (s *ageSearch) nextLookup() (millis int64, needed bool) {
	if s.needsCheck() {
		return s.index.toMillis(s.arrivedAfter) - clockSlack, true
	}
	d := s.index.date(s.Offset)
	switch {
	case !d.done:
	case d.inOrder:
		s.stage, s.written = dated, s.index.toRunTime(d.written)
	default:
		s.stage = abandoned
	}
	return d.next, !d.done
}
