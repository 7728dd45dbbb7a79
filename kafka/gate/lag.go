package gate

import (
	"cmp"
	"fmt"
	"slices"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// backlog is what may be waiting on the topics that a group reads.
type backlog struct {
	partitions int
	lag        int64
	// unsure counts the records on partitions with no lag. Any number of them may wait.
	unsure int64
	// unknown are the partitions of which not even that is known.
	unknown []*group.Partition
}

func backlogOf(rows []*group.Partition) (b backlog) {
	for _, row := range rows {
		switch {
		case row.Missing():
			continue
		case row.Lag().Known:
			b.lag += max(0, row.Lag().N)
		case row.End.Known: // a start that is not known is 0 or more
			b.unsure += max(0, row.End.N-max(row.Start.N, row.Committed.N))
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
	status.Lag = input.Offset{N: b.lag, Known: b.partitions > 0 && b.unsure == 0 && len(b.unknown) == 0}
	if t.MaxLag == nil {
		return
	}
	status.lagAtMost = input.Known(b.lag + b.unsure)
	status.Unread = slices.DeleteFunc(slices.Clone(g.Topics), func(topic string) bool {
		_, read := slices.BinarySearchFunc(rows, topic, func(row *group.Partition, topic string) int { return cmp.Compare(row.Topic, topic) })
		return read
	})
	want := ", want at most " + text.Number(*t.MaxLag)
	switch {
	case b.lag > *t.MaxLag && status.Lag.Known:
		status.add(MaxLag, "lag "+text.Number(b.lag)+want)
	case b.lag > *t.MaxLag:
		status.add(MaxLag, "lag at least "+text.Number(b.lag)+want)
	case b.partitions == 0:
		status.add(MaxLag, "the lag is unknown: the group has no partitions and no commits")
	case len(b.unknown) > 0:
		first := b.unknown[0]
		where := text.Count(len(b.unknown), "partition")
		if len(b.unknown) == 1 {
			where = first.Name()
		}
		status.add(MaxLag, fmt.Sprintf("the lag of %s is unknown (%s)", where, cmp.Or(first.Problem, "no end offset")))
	case b.lag+b.unsure > *t.MaxLag:
		why := "some partitions have no commit"
		if g.Protocol == input.ShareProtocol {
			why = "the broker gives none for some partitions"
		}
		status.add(MaxLag, fmt.Sprintf("lag between %s and %s (%s)%s", text.Number(b.lag), text.Number(b.lag+b.unsure), why, want))
	}
}
