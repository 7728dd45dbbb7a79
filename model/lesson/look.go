package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/model/playground"
	"partiscope/model/words"
)

// look is the State as an expectation sees it: one group, and maybe one member,
// reader or topic. It lasts only as long as the State is being read.
type look struct {
	state *group.State
	group *group.Group
	// member, reader and topic are full names, or empty.
	member, reader, topic string
	// cost is what the group's rebalances have cost since the last say or ask.
	cost group.Score
	// since is when this expectation began.
	since time.Duration
}

// subject is a set of the things that an expectation can be about.
type subject int

const (
	aGroup subject = 1 << iota
	aMember
	aReader
)

func (s subject) String() string {
	var names []string
	for i, name := range []string{"a group", "a member", "a reader"} {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return words.Alternatives(names)
}

// figure is a number that can be expected. It has several values if it is one of
// each partition, and none while it is not known.
type figure struct {
	name     string
	subjects subject
	values   func(*look) []int64
}

var figures = []figure{
	settled("members", func(l *look) int { return len(l.group.Counts()) }),
	settled("idle", func(l *look) int { return len(l.idle()) }),
	settled("rebalances", func(l *look) int { return l.cost.Rebalances }),
	settled("revoked", func(l *look) int { return l.cost.Revoked }),
	settled("lost", func(l *look) int { return l.cost.Lost }),
	settled("moved", func(l *look) int { return l.cost.Moved }),
	{"owns", aMember, func(l *look) []int64 { return when(l.group.Counts() != nil, int64(len(l.rows()))) }},
	{"processed", aGroup | aMember | aReader, (*look).processed},
	{"duplicates", aGroup | aMember, (*look).duplicates},
	{"first", aReader, (*look).first},
	{"lag", aGroup | aMember, (*look).lag},
	{"committed", aGroup, (*look).committed},
	{"start", aGroup, func(l *look) []int64 { return l.logs(func(p group.PartitionOffsets) group.Offset { return p.Start }) }},
	{"end", aGroup, func(l *look) []int64 { return l.logs(func(p group.PartitionOffsets) group.Offset { return p.End }) }},
}

// settled is a figure of a group that has no value while the group is changing.
func settled(name string, get func(*look) int) figure {
	return figure{name, aGroup, func(l *look) []int64 { return when(l.group.Counts() != nil, int64(get(l))) }}
}

func when(known bool, n int64) []int64 {
	if !known {
		return nil
	}
	return []int64{n}
}

func (f figure) within(b bounds) claim {
	return claim{f.name, b.String(), func(l *look) (string, bool) {
		values := f.values(l)
		if len(values) == 0 {
			return l.unknown(), false
		}
		least, most := slices.Min(values), slices.Max(values)
		seen := fmt.Sprint(least)
		if most > least {
			seen = fmt.Sprint(least, " to ", most)
		}
		return seen, int64(b.least) <= least && most <= int64(b.most)
	}}
}

// unknown stands for a value that there is none of, with the reason.
func (l *look) unknown() string {
	if trouble := l.group.Trouble(); trouble != "" {
		return "no answer from the broker (" + trouble + ")"
	}
	if l.group.Counts() != nil {
		return "unknown"
	}
	var members []string
	for _, m := range l.group.Members {
		if m.Phase != group.Active && len(members) < 6 {
			members = append(members, m.Label+" "+m.Status())
		}
	}
	return "an unsettled group (" + cmp.Or(strings.Join(members, ", "), "rebalancing") + ")"
}

func (l *look) counts() string {
	if counts := l.group.Counts(); counts != nil {
		return formatCounts(counts)
	}
	return l.unknown()
}

func (l *look) brokerState() string { return cmp.Or(l.group.State, "unknown") }

func (l *look) waitedFor() string {
	if last := l.group.Last(); last != nil && l.group.Counts() != nil {
		return cmp.Or(last.WaitedFor, "nobody")
	}
	return l.unknown()
}

func (l *look) status() string {
	if m := l.group.Member(l.member); m != nil {
		return m.Status()
	}
	return "gone"
}

func (l *look) idle() (labels []string) {
	for _, m := range l.group.Members {
		if m.Idle() {
			labels = append(labels, m.Label)
		}
	}
	return labels
}

// rows are the partitions of the topic, if there is one, that the member holds,
// if there is one.
func (l *look) rows() []*group.Row {
	return slices.DeleteFunc(slices.Clone(l.group.Rows), func(row *group.Row) bool {
		return l.topic != "" && row.Topic != l.topic || l.member != "" && (row.Owner == nil || row.Owner.Label != l.member)
	})
}

func (l *look) partitions() string {
	if l.group.Counts() == nil {
		return l.unknown()
	}
	var numbers []int32
	for _, row := range l.rows() {
		if row.Topic == cmp.Or(l.topic, l.state.Setup.Topics[0]) {
			numbers = append(numbers, row.Partition)
		}
	}
	return group.FormatList(numbers)
}

func (l *look) processed() []int64 {
	if r := l.state.Reader(l.reader); r != nil {
		return []int64{r.Processed}
	}
	if m := l.group.Member(l.member); m != nil {
		return []int64{m.Processed}
	}
	return when(l.member+l.reader == "", l.group.Processed)
}

func (l *look) duplicates() []int64 {
	if m := l.group.Member(l.member); m != nil {
		return []int64{m.Duplicates}
	}
	return when(l.member == "", l.group.Duplicates)
}

func (l *look) first() []int64 {
	if r := l.state.Reader(l.reader); r != nil {
		return when(r.First.Known, r.First.N)
	}
	return nil
}

// offsetsFresh reports whether the offsets were asked for after the step before.
// The first reply since then may have been on its way already.
func (l *look) offsetsFresh() bool {
	return l.group.OffsetsAt > l.since+playground.OffsetsInterval
}

// lag is not known while a partition has messages and no commit.
func (l *look) lag() []int64 {
	rows := l.rows()
	unknown := slices.ContainsFunc(rows, func(row *group.Row) bool {
		return !row.Lag().Known && !row.Unsubscribed && (!row.End.Known || row.End.N > row.Start.N)
	})
	return when(!unknown && l.offsetsFresh(), group.LagOf(rows).Sum)
}

func (l *look) committed() (offsets []int64) {
	for _, row := range l.rows() {
		if !row.Committed.Known || !l.offsetsFresh() {
			return nil
		}
		offsets = append(offsets, row.Committed.N)
	}
	return offsets
}

func (l *look) logs(pick func(group.PartitionOffsets) group.Offset) (offsets []int64) {
	for _, p := range l.state.Logs {
		if l.topic == "" || p.Topic == l.topic {
			if !pick(p).Known {
				return nil
			}
			offsets = append(offsets, pick(p).N)
		}
	}
	return offsets
}

// blanks are what a caption can have filled in, as {name}.
var blanks = map[string]func(*look) string{
	"idle":       func(l *look) string { return cmp.Or(group.Names(l.idle(), "members"), "nobody") },
	"lag":        func(l *look) string { return strconv.FormatInt(l.group.Lag.Sum, 10) },
	"processed":  func(l *look) string { return strconv.FormatInt(l.group.Processed, 10) },
	"duplicates": func(l *look) string { return strconv.FormatInt(l.group.Duplicates, 10) },
	"rebalances": func(l *look) string { return strconv.Itoa(l.cost.Rebalances) },
	"revoked":    func(l *look) string { return strconv.Itoa(l.cost.Revoked) },
	"moved":      func(l *look) string { return strconv.Itoa(l.cost.Moved) },
	"took":       func(l *look) string { return l.cost.Settling.String() },
	"paused":     func(l *look) string { return fmt.Sprintf("%.1f", l.cost.Paused.Duration().Seconds()) },
}
