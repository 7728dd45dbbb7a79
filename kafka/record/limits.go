package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/group"
)

// The limits of a recording. The Writer keeps to them too, so that whatever it
// writes can be read. They may be raised, but never lowered.
const (
	maxLine       = 64 << 20
	maxPartitions = 250_000
	maxMembers    = 20_000
	maxGroups     = 64
	maxFleet      = 20_000
	maxTopicName  = 1<<15 - 1 // the longest string in Kafka's protocol
	maxYears      = 10
	// A line's values take far more memory decoded than written, so they are
	// counted first. These leave room for the most partitions and members.
	maxObjects = 400_000
	maxValues  = 4_000_000
)

var (
	errLongLine = fmt.Errorf("it is longer than the limit of %d MiB", maxLine>>20)
	errDate     = errors.New("its date is not in RFC 3339 form")
)

// limits checks inputs, in order.
type limits struct {
	groups   map[string]bool // those that the State has now
	lastPoll *group.Poll
}

func (l *limits) check(in group.Input) error {
	err := checkTime(in.At)
	var named tally
	switch {
	case in.Setup != nil:
		if l.groups == nil || in.Setup.Watching() {
			l.groups = map[string]bool{}
		}
		if !l.groups[in.Setup.Group] {
			delete(l.groups, in.Setup.Replaces)
		}
		l.groups[in.Setup.Group] = true
		if _, unfit := in.Setup.Began.MarshalJSON(); unfit != nil {
			return errDate
		}
		err = cmp.Or(err, atMost(len(l.groups), maxGroups, "groups at once"))
	case in.Scope != nil:
		l.groups = nil
		if _, unfit := in.Scope.Began.MarshalJSON(); unfit != nil {
			return errDate
		}
	case in.Roster != nil:
		if l.groups == nil {
			l.groups = map[string]bool{}
		}
		for _, name := range in.Roster.Removed {
			delete(l.groups, name)
		}
		for _, name := range in.Roster.Added {
			l.groups[name] = true
		}
		err = cmp.Or(err, atMost(len(l.groups), maxFleet, "groups at once"))
	case in.Sweep != nil:
		err = cmp.Or(err, checkTime(in.Sweep.Asked), atMost(len(in.Sweep.Groups), maxFleet, "groups at once"))
	case in.Report != nil:
		named.addAll(in.Report.Partitions)
	case in.Traffic != nil:
		for _, m := range slices.Concat(in.Traffic.Sent, in.Traffic.Processed) {
			named.add(m.Topic, 0)
		}
	case in.Poll != nil && l.lastPoll != nil && in.Poll.SharesMembers(l.lastPoll):
		err = cmp.Or(err, checkTime(in.Poll.Asked))
	case in.Poll != nil:
		l.lastPoll = in.Poll
		var targets tally
		for _, m := range in.Poll.Members {
			named.addAll(m.Assigned)
			targets.addAll(m.Target)
		}
		err = cmp.Or(err, checkTime(in.Poll.Asked), atMost(len(in.Poll.Members), maxMembers, "members"), targets.check())
	case in.Offsets != nil:
		for _, p := range in.Offsets.Partitions {
			named.add(p.Topic, 1)
		}
		var stable tally
		for _, p := range in.Offsets.Stable {
			stable.add(p.Topic, 1)
		}
		err = cmp.Or(err, checkTime(in.Offsets.Asked), stable.check())
	case in.Reading != nil:
		named.partitions = len(in.Reading.Positions)
	case in.Deleted != nil:
		named.partitions = len(in.Deleted.Starts)
	case in.Reset != nil:
		for _, move := range in.Reset.Moves {
			named.add(move.Topic, 1)
		}
	case in.Wire != nil:
		named.addAll(in.Wire.Partitions)
		named.partitions += len(in.Wire.Offsets)
		for _, m := range in.Wire.Members {
			named.addAll(m.Assigned)
		}
		err = cmp.Or(err, atMost(len(in.Wire.Members), maxMembers, "members"))
	case in.Beats != nil:
		err = cmp.Or(err, atMost(len(in.Beats.Clients), maxMembers, "members"))
	}
	return cmp.Or(err, named.check())
}

// checkLine counts the objects and values in a line of JSON.
func checkLine(line []byte) error {
	if len(line) <= maxObjects {
		return nil
	}
	objects, values, quoted := 0, 0, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '{' && !quoted:
			objects++
		case c == ',' && !quoted:
			values++
		}
	}
	return cmp.Or(atMost(objects, maxObjects, "objects"), atMost(values, maxValues, "values"))
}

func checkTime(at time.Duration) error {
	if at < 0 || at > maxYears*366*24*time.Hour {
		return fmt.Errorf("its time is not within %d years after the start", maxYears)
	}
	return nil
}

func atMost(n, limit int, what string) error {
	if n > limit {
		return fmt.Errorf("it has %d %s, and the limit is %d", n, what, limit)
	}
	return nil
}

// tally measures the partitions that an input names.
type tally struct{ partitions, longestTopic int }

func (t *tally) add(topic string, partitions int) {
	t.partitions, t.longestTopic = t.partitions+partitions, max(t.longestTopic, len(topic))
}

func (t *tally) addAll(p group.Partitions) {
	for topic, numbers := range p {
		t.add(topic, len(numbers))
	}
}

func (t *tally) check() error {
	return cmp.Or(atMost(t.partitions, maxPartitions, "partitions"), atMost(t.longestTopic, maxTopicName, "bytes in a topic's name"))
}
