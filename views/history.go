package views

import (
	"cmp"
	"strconv"

	"partiscope/kafka/group"
)

// selectedRebalance is the index of the rebalance that Back points at.
func (s *screen) selectedRebalance() int { return max(0, len(s.group.Rebalances)-1-s.Back) }

// rebalances lists the episodes with what each cost, the newest last.
func (s *screen) rebalances(a area, selectable bool) {
	t, all := s.Theme, s.group.Rebalances
	if len(all) == 0 {
		a.centre(a.h/2, "no rebalance so far", t.dim)
		return
	}
	list, cursor := all[max(0, len(all)-max(a.h-1, 0)):], -1
	if selectable {
		list, cursor = page(s, a, all, s.selectedRebalance(), 1)
	}
	// When it happened matters most to an operator, and least to a learner.
	atOptional := 5
	if s.state.Setup.Watching() {
		atOptional = 0
	}
	triggerWidth, waitedWidth := 16, 0
	for _, r := range list {
		triggerWidth = max(triggerWidth, min(width(r.Trigger()), a.w*2/5))
		if r.WaitedFor != "" {
			waitedWidth = 10
		}
	}
	if waitedWidth > 0 {
		triggerWidth = max(16, min(triggerWidth, a.w-60)) // who held it up matters more
	}
	s.table(a, []column{
		{title: "#", width: len(strconv.Itoa(all[len(all)-1].Number)), right: true},
		{title: "at", width: 8, right: true, optional: atOptional},
		{title: "trigger", width: triggerWidth, grow: true},
		{title: "protocol", width: 18, optional: 4},
		{title: "took", width: 7, right: true},
		{title: "revoked", width: 7, right: true},
		{title: "moved", width: 5, right: true, optional: 1},
		{title: "paused", width: 7, right: true, optional: 1},
		{title: "dups", width: s.ifPlaying(4), right: true, optional: 2},
		{title: "waited for", width: waitedWidth, optional: 3},
	}, len(list), cursor, func(i int) []span {
		r := list[i]
		took, moved, revoked, waited := span{duration(r, s.Now), t.text}, number(r.Moved), number(r.Revoked), ""
		if !r.Settled {
			took, moved = span{ticking(r.Duration(s.Now)), t.warn}, "…"
		}
		if r.Lost > 0 {
			revoked += "+" + number(r.Lost)
		}
		if r.WaitedFor != "" {
			waited = shortLabel(r.WaitedFor, 4) + " " + seconds(r.Waited)
		}
		return []span{
			{strconv.Itoa(r.Number), t.dim}, {s.clock(r.Start), t.dim}, {r.Trigger(), t.text},
			{protocolName(r.Protocol, r.Assignor, r.Eager), t.dim}, took, {revoked, t.text}, {moved, t.text},
			{paused(r, s.Now) + " s", t.text}, {number(r.Duplicates), t.text}, {waited, t.dim},
		}
	})
}

// tail returns the last lines items, less the back newest.
func tail[T any](items []T, lines, back int) []T {
	end := max(len(items)-back, min(max(lines, 0), len(items)))
	return items[max(0, end-max(lines, 0)):end]
}

// scrolled gives up a's last line to say that newer entries are out of view.
func (s *screen) scrolled(a area, back int) area {
	if back == 0 {
		return a
	}
	a.right(a.h-1, span{"↓" + number(back) + " newer, end follows them", s.Theme.calm})
	return a.rows(0, a.h-1)
}

func (s *screen) events(a area, back int) {
	a = s.scrolled(a, back)
	// A rebalance's summary is wrapped, so lines are gathered before placing.
	const indent = 9
	var lines [][2]span
	for _, e := range tail(s.state.Events, a.h, back) {
		at, st, text := span{s.clock(e.At.Duration()), s.Theme.dim}, s.eventStyle(e.Type), e.String()
		parts := []string{text}
		if width(text) > a.w-indent {
			parts = wrap(text, a.w-indent)
		}
		for _, part := range parts[:min(len(parts), 3)] {
			lines = append(lines, [2]span{at, {part, st}})
			at.text = ""
		}
	}
	if back > 0 && len(s.state.Events)-back <= a.h {
		lines = lines[:min(len(lines), a.h)] // scrolled to the very first
	}
	for y, line := range tail(lines, a.h, 0) {
		a.sub(0, y, indent-1, 1).right(0, line[0])
		a.spans(indent, y, line[1])
	}
}

func (s *screen) eventStyle(kind group.EventType) style {
	switch kind {
	case group.EventRevoked, group.EventLost, group.EventKilled, group.EventFailed, group.EventDuplicated, group.EventTrouble:
		return s.Theme.warn
	case group.EventAssigned:
		return s.Theme.calm
	case group.EventRebalance:
		return s.Theme.strong
	case group.EventState, group.EventSetup:
		return s.Theme.dim
	}
	return s.Theme.text
}

// messages lists what the members have processed, under what the user typed.
func (s *screen) messages(a area) {
	t := s.Theme
	typed := tail(s.state.Typed, a.h/4, 0)
	for y := range typed {
		a.spans(0, y, span{s.fate(&typed[y]), t.calm})
	}
	a = a.rows(len(typed), a.h)
	a.spans(0, 0, span{s.traffic(), t.text})
	a = s.scrolled(a.rows(1, a.h), s.Back)
	list := tail(s.state.Messages, a.h-1, s.Back)
	partition, partitionWidth, groupWidth := func(tp group.TP) string { return strconv.Itoa(int(tp.Partition)) }, 9, 0
	if logs := s.state.Logs; len(logs) > 0 && logs[0].Topic != logs[len(logs)-1].Topic {
		partition, partitionWidth = group.TP.Name, 12
	}
	if len(s.state.Groups) > 1 || len(s.state.Readers) > 0 {
		groupWidth = 11
	}
	s.table(a, []column{
		{title: "at", width: 8, right: true, optional: 2},
		{title: "partition", width: partitionWidth, right: true},
		{title: "offset", width: 9, right: true},
		{title: "group", width: groupWidth},
		{title: "member", width: 9},
		{title: "key", width: 12, optional: 1},
		{title: "value", width: 12, grow: true},
	}, len(list), -1, func(i int) []span {
		d := list[i]
		member := span{d.Member, t.member(d.Arrival).bolder()}
		if d.Duplicate {
			member = span{d.Member + " again", t.warn}
		}
		value := span{d.Value, t.text}
		if d.Typed {
			value.style = t.calm.bolder()
		}
		return []span{
			{s.clock(d.At), t.dim}, {clipStart(partition(d.TP), partitionWidth), t.text}, {number(d.Offset), t.text},
			{shortLabel(cmp.Or(d.Group, "-"), groupWidth), t.dim}, member, {cmp.Or(d.Key, "-"), t.dim}, value,
		}
	})
}
