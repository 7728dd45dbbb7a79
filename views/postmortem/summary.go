package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
)

// totals adds up a group's rebalances. The times leave out the untimed ones.
type totals struct {
	took, paused         time.Duration
	revoked, lost, moved int
	timed, untimed       int
	estimated, opaque    bool
}

func (c *chapter) totals() (t totals) {
	for _, r := range c.rebalances {
		t.revoked, t.lost, t.moved = t.revoked+r.Revoked, t.lost+r.Lost, t.moved+r.Moved
		if !c.timed(r) {
			t.untimed++
			continue
		}
		t.timed++
		t.took, t.paused = t.took+c.took(r), t.paused+r.Paused(c.end)
		t.estimated, t.opaque = t.estimated || r.Estimated, t.opaque || opaque(r)
	}
	return t
}

func (t totals) tookFigure() string { return t.figure(length(t.took), false) }

func (t totals) pausedFigure() string { return t.figure(partitionSeconds(t.paused), t.opaque) }

// figure marks one of the total times as estimated, incomplete or unknown.
func (t totals) figure(text string, atLeast bool) string {
	if atLeast = atLeast || t.untimed > 0; atLeast && t.timed == 0 {
		return unknown
	}
	return when(t.estimated, "≈") + text + when(atLeast, " or more")
}

func (w writer) summary() {
	if !w.answered() && len(w.roster.entries) == 0 {
		w.text("%s The broker never described it, so nothing is known of it.", w.setting())
		return
	}
	t := w.totals()
	w.add(block{Figures: []figure{
		{number(len(w.rebalances)), "rebalance" + when(len(w.rebalances) != 1, "s")},
		{t.tookFigure(), "spent rebalancing"},
		{cmp.Or(when(w.Consumes(), t.pausedFigure()), unknown), "partition-seconds paused"},
		{lagText(w.lags.highest.Total), "peak lag"},
	}})
	w.text("%s %s", w.setting(), w.makeUp())
	items := []string{w.cost(t), w.vacancy(), w.worst(), w.triggers(), w.holdUps(), w.lagStory(), w.findingStory(), w.outageStory(), w.ending()}
	w.add(block{Items: slices.DeleteFunc(items, func(item string) bool { return item == "" })})
}

func (w writer) setting() string {
	period := fmt.Sprintf("for %s, from %s to %s", length(w.end-w.FirstSeen), w.at(w.FirstSeen), w.at(w.end))
	if w.Setup.Watching() {
		return fmt.Sprintf("Group %s on %s was watched %s.", name(w.Name), name(w.Setup.Broker), period)
	}
	return fmt.Sprintf("Group %s ran in the playground%s %s.", name(w.FirstName), when(!w.Setup.Embedded, " on "+name(w.Setup.Broker)), period) +
		when(w.Name != w.FirstName, " After a change of mode it went on as "+name(w.Name)+".")
}

func (w writer) makeUp() string {
	if len(w.roster.entries) == 0 {
		switch {
		case w.State == group.StateDead:
			return "The broker knew no such group."
		case w.SelfAssigned():
			return "It had no members, but its commits advanced, so its consumers assign themselves partitions."
		}
		return "It had no members."
	}
	members := count(w.roster.most, "member")
	if w.roster.first == nil {
		now, _ := w.Headcount()
		members = count(now, "member") + " at the end"
	} else if w.roster.least < w.roster.most {
		members = "between " + number(w.roster.least) + " and " + members
	}
	if !w.Consumes() {
		return fmt.Sprintf("It is a %s group with %s, whose assignments cannot be read.", name(w.ProtocolType), members)
	}
	text := "It had " + members
	if read := slices.DeleteFunc(slices.Clone(w.Rows), func(row *group.Row) bool { return row.Unsubscribed }); len(read) > 0 {
		var topics []string
		for _, row := range read {
			topics = append(topics, row.Topic)
		}
		text += " for " + count(len(read), "partition") + " of " + someOf(slices.Compact(topics))
	}
	switch len(w.protocols) {
	case 0:
		return text + "."
	case 1:
		return text + ", and its protocol was " + w.protocols[0] + "."
	}
	return text + ", and its protocols were " + someOf(w.protocols) + "."
}

func (w writer) cost(t totals) string {
	if len(w.rebalances) == 0 {
		return "No rebalance was seen."
	}
	text := "It rebalanced " + times(len(w.rebalances))
	about := when(t.estimated, "about ")
	spent := "took " + about + length(t.took) + when(t.timed > 1, " in all")
	if w.Consumes() {
		spent += " and paused consumption for " + cmp.Or(when(t.opaque, "at least "), about) + partitionSeconds(t.paused) + " partition-seconds"
	}
	switch {
	case t.timed == 0:
		text += ". Polls saw too little to say how long that took."
	case t.untimed > 0:
		text += fmt.Sprintf(". The %s that polls saw in full %s.", number(t.timed), spent)
	default:
		text += ", which " + spent + "."
	}
	if w.Consumes() {
		text += fmt.Sprintf(" That came to %s%s%s and %s to another owner.", when(t.untimed > 0 || t.opaque, "at least "),
			count(t.revoked, "partition revocation"), when(t.lost > 0, ", "+count(t.lost, "partition")+" lost"), count(t.moved, "move"))
	}
	return text + when(w.Duplicates > 0, " Members processed "+count(w.Duplicates, "message")+" again.")
}

func (w writer) vacancy() string {
	return when(w.roster.vacant >= time.Second, "It was left with no members for about "+length(w.roster.vacant)+", which is not counted as paused.")
}

func (w writer) worst() string {
	r := w.costliest()
	if r == nil || len(w.rebalances) < 2 {
		return ""
	}
	about := when(r.Estimated, "about ")
	return fmt.Sprintf("The costliest was rebalance %d at %s (%s): %s%s%s, with %s%s partition-seconds paused.", r.Number, w.at(r.Start),
		sentence(r.Trigger()), about, length(w.took(r)), when(!r.Settled, " until the recording ends"), about, partitionSeconds(r.Paused(w.end)))
}

// tally counts how often each key came up.
type tally[K cmp.Ordered] map[K]int

// ranked lists the keys, the most frequent first.
func (t tally[K]) ranked() []K {
	keys := make([]K, 0, len(t))
	for key := range t {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b K) int { return cmp.Or(t[b]-t[a], cmp.Compare(a, b)) })
	return keys
}

func (w writer) triggers() string {
	switch len(w.rebalances) {
	case 0:
		return ""
	case 1:
		return "Its trigger, at " + w.at(w.rebalances[0].Start) + ": " + sentence(w.rebalances[0].Trigger()) + "."
	}
	kinds, clients := tally[group.CauseKind]{}, map[group.CauseKind]tally[string]{}
	for _, r := range w.rebalances {
		causes := r.Causes
		if r.CausedBy(group.CauseMode) {
			causes = []group.Cause{{Kind: group.CauseMode}} // the leaves and joins are a part of that
		} else if len(causes) == 0 {
			causes = []group.Cause{{}}
		}
		// Each kind, and each client id within it, counts once a rebalance.
		seen := map[group.Cause]bool{}
		for _, c := range causes {
			if kind := (group.Cause{Kind: c.Kind}); !seen[kind] {
				seen[kind] = true
				kinds[c.Kind]++
			}
			if client := (group.Cause{Kind: c.Kind, ClientID: c.ClientID}); !seen[client] {
				if seen[client] = true; clients[c.Kind] == nil {
					clients[c.Kind] = tally[string]{}
				}
				clients[c.Kind][c.ClientID]++
			}
		}
	}
	var parts []string
	for _, kind := range kinds.ranked()[:min(len(kinds), 3)] {
		part := triggerName(kind) + " in " + count(kinds[kind], "rebalance")
		if ids := clients[kind].ranked(); len(ids) > 0 {
			// A client id is worth naming if it is the only one, or stands out.
			if n := clients[kind][ids[0]]; len(ids) == 1 {
				part += " (client id " + name(ids[0]) + ")"
			} else if n >= 2*clients[kind][ids[1]] {
				part += " (client id " + name(ids[0]) + " in " + number(n) + ")"
			}
		}
		parts = append(parts, part)
	}
	return "The most frequent trigger" + when(len(parts) > 1, "s") + ": " + strings.Join(parts, "; ") + "."
}

func triggerName(kind group.CauseKind) string {
	switch kind {
	case "":
		return "no cause was visible"
	case group.CauseMode:
		return "the mode changed"
	case group.CausePartitions:
		return "a topic " + string(kind)
	}
	return "a member " + string(kind)
}

func (w writer) holdUps() string {
	waits, counts, estimated := tally[string]{}, tally[string]{}, false
	for _, r := range w.rebalances {
		if w.heldUp(r) {
			waits[r.WaitedFor] += int(r.Waited.Milliseconds())
			counts[r.WaitedFor]++
			estimated = estimated || r.Estimated
		}
	}
	secretive := w.Setup.Watching() && w.Protocol == group.Classic && len(w.rebalances) > 0
	if len(waits) == 0 {
		return when(secretive, "No member could be named as holding the group up: a classic coordinator does not say whom it is waiting for.")
	}
	var parts []string
	for _, who := range waits.ranked()[:min(len(waits), 3)] {
		waited := length(time.Duration(waits[who]) * time.Millisecond)
		parts = append(parts, fmt.Sprintf("%s (%s%s in %s)", name(who), when(estimated, "about "), waited, count(counts[who], "rebalance")))
	}
	return "The group waited longest for " + series(parts) + "." + when(secretive, " Others may have held it up too: a classic coordinator does not say whom it is waiting for.")
}

func (w writer) lagStory() string {
	highest := w.lags.highest
	switch {
	case highest.Counted == 0:
		return "Lag is unknown: no partition was seen with both a commit and an end offset."
	case highest.Sum == 0:
		return "No lag was seen" + when(highest.Partial(), " on the partitions whose offsets are known") + "."
	}
	text := "Total lag reached its peak of " + lagText(highest.Total) + " at " + w.at(highest.at)
	// Lag falls only with the first commit after a pause, which by default takes 5 s.
	const nextCommit = 5 * time.Second
	for _, r := range slices.Backward(w.rebalances) {
		if r.Start > highest.at {
			continue
		}
		if since := highest.at - r.Start - r.Duration(w.end); since <= 0 {
			text += fmt.Sprintf(", during rebalance %d", r.Number)
		} else if since <= nextCommit {
			text += fmt.Sprintf(", just after rebalance %d", r.Number)
		}
		break
	}
	if highest.at == w.OffsetsAt {
		return text + ", which was the last reading."
	}
	return text + ", and was " + lagText(w.Lag) + " at the last reading."
}

func (w writer) findingStory() string {
	var titles []string
	for _, s := range w.findings.inOrder() {
		titles = append(titles, "“"+sentence(s.longest.last.Title)+"”")
	}
	return when(len(titles) > 0, count(len(titles), "finding")+" came up: "+series(titles)+".")
}

func (w writer) outageStory() string {
	var n int
	var total time.Duration
	for _, o := range w.outages.list(w.end, w.Setup.Interval) {
		if !o.offsetsOnly {
			n, total = n+1, total+o.To-o.From
		}
	}
	return when(n > 0, fmt.Sprintf("Answers from the broker stopped %s, for %s%s. What the group did meanwhile is not known.", times(n), length(total), when(n > 1, " in all")))
}

func (w writer) ending() string {
	members, _ := w.Headcount()
	switch open := w.Open(); {
	case open != nil:
		return fmt.Sprintf("Rebalance %d had not been seen to end when the recording did.", open.Number)
	case w.State == "" || len(w.roster.entries) == 0:
		return ""
	}
	return fmt.Sprintf("When last seen, the group was %s with %s.", name(w.State), count(members, "member"))
}
