package views

import (
	"slices"

	"partiscope/kafka/group"
)

// findings explains each finding, starting from the selected one.
func (s *screen) findings(a area) {
	t, all := s.Theme, s.group.Findings
	if len(all) == 0 {
		a.centre(a.h/2-1, s.allClear(), t.strong)
		a.centre(a.h/2, "Watched for "+ticking(s.Now-s.group.FirstSeen)+". A stall or growing lag can take a minute to show.", t.dim)
		return
	}
	y, shown := 0, 0
	first := min(s.Scroll, len(all)-1)
	for _, f := range all[first:] {
		evidence, advice := wrap(f.Evidence, a.w-2), wrap("Try: "+f.Advice, a.w-2)
		if shown > 0 && y+1+len(evidence)+len(advice) >= a.h {
			break
		}
		since := span{" since " + s.clock(f.Since), t.dim}
		a.sub(0, y, a.w-width(since.text), 1).spans(0, 0, span{"◆ " + f.Title, t.warn})
		a.right(y, since)
		for _, line := range evidence {
			y++
			a.spans(2, y, span{line, t.text})
		}
		for _, line := range advice {
			y++
			a.spans(2, y, span{line, t.calm})
		}
		y, shown = y+2, shown+1
	}
	if shown < len(all) {
		s.more(a, a.h-1, first, len(all)-first-shown)
	}
}

// allClear says that there are no findings, and no more than that.
func (s *screen) allClear() string {
	g := s.group
	switch {
	case g.Trouble() != "" || s.age() > 0 || g.State == "":
		return "Nothing can be found while the broker does not answer."
	case g.Consumes() && !g.SelfAssigned() && slices.ContainsFunc(g.Rows, func(row *group.Row) bool { return row.Owner == nil && !row.Unsubscribed }):
		return "No finding yet, though some partitions have no owner."
	}
	return "Nothing looks wrong."
}
