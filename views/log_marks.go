package views

import (
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/views/internal/ui"
)

// offsetMark is a letter for offsets that the group on the screen did not just process once.
type offsetMark struct {
	letter, name string
	runs         func(*group.Partition) group.Runs
}

// offsetMarks are in the order of drawing, so the later wins a cell.
var offsetMarks = []offsetMark{
	{"O", "out of order", func(p *group.Partition) group.Runs { return p.Early }},
	{"R", "redelivered", func(p *group.Partition) group.Runs { return p.Redelivered }},
	{"D", "duplicate", func(p *group.Partition) group.Runs { return p.Repeated }},
	{"P", "poison", func(p *group.Partition) group.Runs { return p.Poison }},
	{"S", "skipped", func(p *group.Partition) group.Runs { return p.Skipped }},
}

// markOf returns the letter of an offset, if it has one.
func markOf(partition *group.Partition, offset int64) string {
	for _, mark := range slices.Backward(offsetMarks) {
		if partition != nil && mark.runs(partition).Has(offset) {
			return mark.letter
		}
	}
	return ""
}

// drawOffsetMarks letters a strip on which a cell stands for many offsets. Each run takes at least one.
func drawOffsetMarks(s *screen, a ui.Area, sc logScale, log input.PartitionOffsets) {
	partition := s.group.Partition(log.TopicPartition)
	for _, mark := range offsetMarks[:onlyIf(partition != nil, len(offsetMarks))] {
		for _, run := range mark.runs(partition) {
			if run.Last >= max(sc.from, log.Start.N) {
				x := sc.cell(max(run.First, log.Start.N))
				a.Sub(x, middleLine(a), max(sc.cell(run.Last+1)-x, 1), 1).Fill(s.Theme.warn.Reversed().Of(mark.letter))
			}
		}
	}
}

// offsetLegend explains the letters that the logs have.
func offsetLegend(s *screen, logs []input.PartitionOffsets) string {
	var entries []string
	for _, mark := range offsetMarks {
		if slices.ContainsFunc(logs, func(log input.PartitionOffsets) bool {
			partition := s.group.Partition(log.TopicPartition)
			return partition != nil && len(mark.runs(partition)) > 0
		}) {
			entries = append(entries, mark.letter+" "+mark.name)
		}
	}
	return strings.Join(entries, "  ")
}
