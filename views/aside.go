package views

import (
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/group"
)

// How long the answer to a key stays on screen.
const (
	noticeFor = 5 * time.Second
	typedFor  = 10 * time.Second
)

// aside is what else the user should know. An urgent one displaces detail.
func (s *screen) aside() (aside span, urgent bool) {
	g, t := s.group, s.Theme
	var typed *group.Typed
	if n := len(s.state.Typed); n > 0 && s.Now-s.state.Typed[n-1].At < typedFor {
		typed = &s.state.Typed[n-1]
		if last := g.Last(); len(typed.By) > 0 && last != nil && last.Start > typed.At {
			typed = nil
		}
	}
	switch {
	case s.Reply.Text != "" && s.Reply.Refusal:
		return span{s.Reply.Text, t.warn}, true
	case s.Reply.Text != "":
		return span{s.Reply.Text, t.calm.bolder()}, true
	case s.state.Notice != "" && s.state.NoticeAt >= s.KeyAt && s.Now-s.state.NoticeAt < noticeFor && (typed == nil || typed.At < s.state.NoticeAt):
		return span{s.state.Notice, t.warn}, true
	case g.Trouble() != "":
		return span{g.Trouble(), t.warn}, true
	case typed != nil:
		return span{s.fate(typed), t.calm.bolder()}, true
	case len(g.Findings) > 0 && s.Tab != Findings:
		return span{"◆ " + g.Findings[0].Title + " (2 for more)", t.warn}, false
	case g.Open() != nil || s.state.Setup.Watching() || s.Travel != nil || s.state.Cue != nil && s.state.Cue.Kind != group.CueDone:
		return span{}, false
	}
	return span{s.hint(), t.calm}, false
}

// fate says where a typed message went, and who got it.
func (s *screen) fate(d *group.Typed) string {
	text := fmt.Sprintf("%s → partition %d, offset %s → ", group.Quote(clip(d.Key, 12), clip(d.Value, 24)), d.Partition, number(d.Offset))
	row := s.group.Row(d.TP)
	var receivers []string
	for _, by := range d.By {
		if s.state.Setup.Compare {
			by.Member += " in " + by.Group
		}
		receivers = append(receivers, by.Member)
	}
	switch {
	case len(d.By) > 0 && d.By[len(d.By)-1].Duplicate:
		return text + receivers[len(receivers)-1] + " got it again"
	case len(d.By) > 0:
		return text + group.Names(receivers, "consumers") + " got it"
	case row == nil || row.Owner == nil:
		return text + "waiting for an owner"
	case !row.Owner.Local:
		return text + row.Owner.Label + " owns it, outside"
	}
	return text + "waiting for " + row.Owner.Label
}

// hint explains a lasting state, or suggests the next thing to try.
func (s *screen) hint() string {
	g := s.group
	members, idle := g.Headcount()
	if silent := s.pick((*group.Member).Silent); len(silent) > 0 {
		if slices.ContainsFunc(silent, func(m *group.Member) bool { return m.Local && !s.group.Member(m.Label).Running() }) {
			return "Press r to start it again."
		}
		return ""
	}
	if evicted := s.pick(func(m *group.Member) bool { return m.Phase == group.Evicted && m.Frozen }); len(evicted) > 0 {
		if g.Setup.Embedded && g.Setup.Static && g.Protocol == group.Classic {
			return "This broker evicted " + names(evicted) + "; Kafka would keep a static member for its session."
		}
		return verb(evicted, "is", "are") + " still frozen, and out of the group. Press f to thaw and rejoin."
	}
	if frozen := s.pick(func(m *group.Member) bool { return m.Frozen }); len(frozen) > 0 {
		return verb(frozen, "is frozen, yet heartbeats", "are frozen, yet heartbeat") + ". Add a member to see it hold the group up."
	}
	switch last := g.Last(); {
	case last != nil && last.CausedBy(group.CauseMode):
		return "The fresh group is the playground's way: Kafka can convert a running one."
	case s.stranded():
		return "What it gave up has no owner until the next rebalance. Press a to cause one."
	case idle > 0 && len(g.Rows) < members:
		return fmt.Sprintf("%s, so %s idle: a partition has one owner.", count(len(g.Rows), "partition"),
			verb(s.pick((*group.Member).Idle), "is", "are"))
	case len(s.state.Groups) > 1 && !s.state.Setup.Compare && len(g.Rebalances) <= 1:
		return "Each group gets every message. Press g for the next group, 8 for the log."
	case members == 0 || members == 1 && len(g.Rebalances) <= 1:
		return "Press a to add a consumer, and watch the partitions move."
	}
	return ""
}
