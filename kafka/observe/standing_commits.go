package observe

import (
	"time"

	"partiscope/kafka/input"
)

const (
	// standingTime is how long a commit must stay put to be worth a search. It outlasts the usual
	// auto-commit interval, so a group that keeps working costs no requests.
	standingTime = 10 * time.Second
	// The reducer dates a commit by the log ends of the last minute, and needs no search for one that
	// they passed. Here an end is kept for between one and two endGenerations.
	endGeneration = 25 * time.Second
	// longestReadingGap is the most time between two readings that still shows when a record arrived.
	longestReadingGap = 10 * time.Second
)

// standingCommits follows a group's commits from one reading to the next, to find those that stand
// at a record which the watch did not see arrive.
type standingCommits struct {
	// rows are in the order of the last reading.
	rows         []standingCommit
	generationAt time.Duration
	// anyDated is set once a date has been fed for the group.
	anyDated bool
}

type standingCommit struct {
	input.TopicPartition
	committed input.Offset
	// since is when the commit was first seen.
	since time.Duration
	// seenArriving means that the log end passed the commit in recent readings.
	seenArriving bool

	// end is the last known log end, read at endAt. It last rose after grewAfter, if it has.
	end, olderEnd, newerEnd input.Offset
	endAt, grewAfter        time.Duration
	grew                    bool

	search *ageSearch
}

// update takes a reading. The rows then match the reading's.
func (s *standingCommits) update(rows []input.PartitionOffsets, asked time.Duration) {
	s.align(rows)
	nextGeneration := asked-s.generationAt >= endGeneration
	if nextGeneration {
		s.generationAt = asked
	}
	for i := range rows {
		c := &s.rows[i]
		c.update(&rows[i], asked)
		if nextGeneration {
			c.olderEnd, c.newerEnd = c.newerEnd, c.end
		}
	}
}

// align keeps what is known of each partition when a reading has other partitions than the last.
func (s *standingCommits) align(rows []input.PartitionOffsets) {
	same := len(rows) == len(s.rows)
	for i := 0; same && i < len(rows); i++ {
		same = rows[i].TopicPartition == s.rows[i].TopicPartition
	}
	if same {
		return
	}
	known := make(map[input.TopicPartition]standingCommit, len(s.rows))
	for _, c := range s.rows {
		known[c.TopicPartition] = c
	}
	s.rows = make([]standingCommit, len(rows))
	for i, row := range rows {
		s.rows[i] = known[row.TopicPartition]
		s.rows[i].TopicPartition = row.TopicPartition
		delete(known, row.TopicPartition)
	}
	for _, gone := range known {
		gone.dropSearch()
	}
}

func (c *standingCommit) update(row *input.PartitionOffsets, asked time.Duration) {
	if !row.End.Known {
		if row.Committed != c.committed {
			c.dropSearch()
		}
		return
	}
	if row.End.N < c.end.N { // the log was cut back, or is a new one
		c.dropSearch()
		*c = standingCommit{TopicPartition: c.TopicPartition}
	}
	if !c.end.Known || asked-c.endAt > longestReadingGap {
		c.olderEnd, c.newerEnd = row.End, row.End
	}
	if c.end.Known && row.End.N > c.end.N {
		c.grew, c.grewAfter = true, c.endAt
	}
	if row.Committed != c.committed || !c.end.Known {
		c.dropSearch()
		c.since = asked
	}
	if row.Committed != c.committed || c.end.N <= c.committed.N {
		c.seenArriving = row.Committed.N >= c.olderEnd.N
	}
	c.committed, c.end, c.endAt = row.Committed, row.End, asked
}

func (c *standingCommit) dropSearch() {
	if c.search != nil {
		c.search.stage, c.search = abandoned, nil
	}
}

// needsDate reports whether records wait at the row's commit, and nothing else can tell since when.
// A share group's start offset is stored too seldom to say what waits.
func (c *standingCommit) needsDate(row *input.PartitionOffsets) bool {
	waiting := row.Committed.Known && row.End.Known && row.End.N > max(row.Committed.N, row.Start.N)
	return waiting && !row.Share.Listed && !c.seenArriving
}
