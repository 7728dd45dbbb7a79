package gate

import (
	"cmp"
	"fmt"
	"slices"

	"partiscope/kafka/group"
)

// backlog is what may be waiting on the topics that a group reads.
type backlog struct {
	partitions int
	lag        int64
	// uncommitted is the records on partitions with no commit. Any number of them may wait.
	uncommitted int64
	// unknown are the partitions of which not even that is known.
	unknown []*group.Row
}

func backlogOf(rows []*group.Row) (b backlog) {
	for _, row := range rows {
		switch {
		case row.Missing():
			continue
		case row.Lag().Known:
			b.lag += max(0, row.Lag().N)
		case row.End.Known && (row.Start.Known || row.End.N == 0):
			b.uncommitted += max(0, row.End.N-row.Start.N)
		default:
			b.unknown = append(b.unknown, row)
		}
		b.partitions++
	}
	return b
}

// checkLag passes only what is within the limit whatever the unknown parts are.
func (t *Gate) checkLag(g *group.Group, status *Status) {
	rows := readRows(g)
	b := backlogOf(rows)
	status.Lag = group.Offset{N: b.lag, Known: b.partitions > 0 && b.uncommitted == 0 && len(b.unknown) == 0}
	if t.MaxLag == nil {
		return
	}
	status.Unread = slices.DeleteFunc(slices.Clone(g.Topics), func(topic string) bool {
		_, read := slices.BinarySearchFunc(rows, topic, func(row *group.Row, topic string) int { return cmp.Compare(row.Topic, topic) })
		return read
	})
	want := ", want at most " + group.Number(*t.MaxLag)
	switch {
	case b.lag > *t.MaxLag && status.Lag.Known:
		status.add(MaxLag, "lag "+group.Number(b.lag)+want)
	case b.lag > *t.MaxLag:
		status.add(MaxLag, "lag at least "+group.Number(b.lag)+want)
	case b.partitions == 0:
		status.add(MaxLag, "the lag is unknown: the group has no partitions and no commits")
	case len(b.unknown) > 0:
		first := b.unknown[0]
		where := group.Count(len(b.unknown), "partition")
		if len(b.unknown) == 1 {
			where = first.Name()
		}
		status.add(MaxLag, fmt.Sprintf("the lag of %s is unknown (%s)", where, cmp.Or(first.Problem, "no commit")))
	case b.lag+b.uncommitted > *t.MaxLag:
		status.add(MaxLag, fmt.Sprintf("lag %s and %s on partitions with no commit%s", group.Number(b.lag), group.Count(b.uncommitted, "record"), want))
	}
}
