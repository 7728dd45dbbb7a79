package group

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// FindingKind names something that is wrong with a watched group.
type FindingKind string

// The kinds of finding, most serious first.
const (
	FindingStorm   FindingKind = "storm"
	FindingNoOwner FindingKind = "no_owner"
	FindingStalled FindingKind = "stalled"
	FindingGrowing FindingKind = "lag_growing"
	FindingSkew    FindingKind = "skew"
	FindingIdle    FindingKind = "idle"
)

// Finding is a problem in plain words, with what shows it and what to try.
type Finding struct {
	Kind     FindingKind   `json:"finding"`
	Title    string        `json:"title"`
	Evidence string        `json:"evidence,omitempty"`
	Advice   string        `json:"advice,omitempty"`
	Since    time.Duration `json:"-"`
}

// The thresholds of the findings. docs/watching.md states them.
const (
	stormWindow     = 5 * time.Minute
	stormRebalances = 5
	returnWindow    = 30 * time.Minute
	stormReturns    = 3
	orphanAfter     = 10 * time.Second
	stalledAfter    = 15 * time.Second
	// unhurriedCommits is the patience until a commit has been seen, and is above
	// the slowest interval in common use, a minute.
	unhurriedCommits = 75 * time.Second
	growingAfter     = 30 * time.Second
	skewFactor       = 3
	skewLeastRate    = 10
	settledAfter     = 5 * time.Second
)

// review renews the findings, and tells of those that are new or over.
func (g *Group) review() {
	before := g.Findings
	g.Findings = nil
	for _, find := range []func() *Finding{g.storm, g.orphans, g.stalls, g.growth, g.skew, g.idlers} {
		f := find()
		if f == nil {
			continue
		}
		if at := slices.IndexFunc(before, func(old Finding) bool { return old.Kind == f.Kind }); at >= 0 {
			f.Since = before[at].Since
			before = slices.Delete(before, at, at+1)
		} else {
			f.Since = g.now()
			g.state.emit(Event{Type: EventFinding, Group: g.Name, Finding: f})
		}
		g.Findings = append(g.Findings, *f)
	}
	for _, old := range before {
		g.state.emit(Event{Type: EventCleared, Group: g.Name, Finding: &Finding{Kind: old.Kind, Title: old.Title}})
	}
}

func (g *Group) storm() *Finding {
	recent, returns := 0, map[string]int{}
	var paused time.Duration
	departed := map[string]int{}
	for _, r := range g.Rebalances {
		if r.Start >= g.now()-stormWindow {
			recent, paused = recent+1, paused+r.Paused(g.now())
		}
		for _, c := range r.Causes {
			switch {
			case r.Start < g.now()-returnWindow || c.ClientID == "":
			case c.Kind == CauseVanished || c.Kind == CauseTimedOut:
				departed[c.ClientID]++
			case c.Kind == CauseJoined && departed[c.ClientID] > 0:
				departed[c.ClientID]--
				returns[c.ClientID]++
			}
		}
	}
	client := ""
	for id, n := range returns {
		if cmp.Or(n-returns[client], strings.Compare(client, id)) > 0 {
			client = id
		}
	}
	if recent < stormRebalances && returns[client] < stormReturns {
		return nil
	}
	f := &Finding{
		Kind: FindingStorm, Title: "The group keeps rebalancing",
		Evidence: fmt.Sprintf("%s in the last 5 minutes paused it for about %.0f partition-seconds.", Count(recent, "rebalance"), paused.Seconds()),
		Advice:   "If this is a deployment, static membership or an incremental protocol makes it cheaper. If not, see what the triggers share.",
	}
	if returns[client] >= 2 {
		f.Title += ": " + client + " keeps returning"
		f.Evidence += fmt.Sprintf(" Client id %s left and came back %d times%s.", client, returns[client], g.hostOf(client))
		f.Advice = "Read that client's log for crashes, long pauses, or processing that outlasts max.poll.interval.ms; lower max.poll.records if so."
	}
	return f
}

// hostOf says where a client id is now, if it is in one place.
func (g *Group) hostOf(clientID string) string {
	with := without(g.Members, func(m *Member) bool { return m.ClientID != clientID || m.Phase == Gone })
	switch len(with) {
	case 0:
		return ""
	case 1:
		return ", now at " + with[0].Host
	}
	return fmt.Sprintf(", though %d members share that id", len(with))
}

func (g *Group) orphans() *Finding {
	if !g.Consumes() || g.SelfAssigned() || !g.OwnersKnown() {
		return nil
	}
	members, _ := g.Headcount()
	rows := without(g.Rows, func(row *Row) bool {
		// With nobody in the group, a partition with nothing to read wants no owner,
		// and if nobody was ever seen in it, consumers may be assigning themselves.
		unproven := row.Previous == nil && row.progress.latest.at-row.progress.waitingSince < unhurriedCommits
		if members == 0 && (row.Lag().N <= markerLag || unproven) {
			return true
		}
		return row.Owner != nil || row.Unsubscribed || g.now()-row.Since < orphanAfter
	})
	if len(rows) == 0 {
		return nil
	}
	longest := slices.MinFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Since, b.Since) })
	f := &Finding{
		Kind: FindingNoOwner, Title: rowNames(rows) + " had no owner for " + lengthOf(g.now()-longest.Since, longest.Previous == nil),
		Evidence: fmt.Sprintf("The group is %s with %s, and %d messages wait there.", g.State, Count(members, "member"), LagOf(rows).Sum),
		Advice:   "New partitions are noticed only when the leader refreshes its metadata (metadata.max.age.ms). Otherwise check the assignor and the subscriptions.",
	}
	if members == 0 {
		f.Advice = "Start the consumers, or delete the group if it is no longer wanted."
	} else if open := g.Open(); open != nil && open.Revoked > 0 {
		f.Advice = "A rebalance is waiting for a member. Look for one that is stuck in processing or in its revoke callback."
	}
	return f
}

func (g *Group) stalls() *Finding {
	patience := g.commitPatience()
	rows := without(g.Rows, func(row *Row) bool {
		p := &row.progress
		return row.Holding != Owned || row.newlyOwned() || row.Lag().N <= markerLag || p.latest.at-p.waitingSince < max(patience, min(3*p.lastWait, unhurriedCommits))
	})
	if len(rows) == 0 {
		return nil
	}
	worst := slices.MaxFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Lag().N, b.Lag().N) })
	p := &worst.progress
	return &Finding{
		Kind: FindingStalled, Title: rowNames(rows) + " stalled",
		Evidence: fmt.Sprintf("%s owns %s, whose commit has stood at %d for %s with %d messages waiting.",
			worst.Owner.Label, worst.Name(), worst.Committed.N, lengthOf(p.latest.at-p.waitingSince, p.committedAt == 0), worst.Lag().N),
		Advice: fmt.Sprintf("Look at offset %d for a message that cannot be processed, and at the member for a hung thread or failing commits.", worst.Committed.N),
	}
}

// commitPatience is how long a commit may take to come in this group.
func (g *Group) commitPatience() time.Duration {
	var waits []time.Duration
	for _, row := range g.Rows {
		// The first commit seen was caught somewhere in its cycle.
		if len(row.progress.troughs) >= 2 {
			waits = append(waits, row.progress.lastWait)
		}
	}
	if len(waits) == 0 {
		return unhurriedCommits
	}
	slices.Sort(waits)
	return max(stalledAfter, 3*waits[len(waits)/2])
}

func (g *Group) growth() *Finding {
	rows := without(g.Rows, func(row *Row) bool { return row.Unsubscribed || !row.growing() })
	if len(rows) == 0 {
		return nil
	}
	o := OutlookOf(rows)
	f := &Finding{
		Kind: FindingGrowing, Title: fmt.Sprintf("Lag keeps growing, by %.0f a second", max(1, o.Trend)),
		Evidence: fmt.Sprintf("%s fallen further behind from commit to commit, to %d. About %.0f messages a second arrive there and %.0f are committed.",
			rowNames(rows), LagOf(rows).Sum, o.Inflow, max(0, o.Inflow-o.Trend)),
		Advice: "Add members, or speed up processing.",
	}
	if !slices.ContainsFunc(rows, func(row *Row) bool { return row.Owner == nil || row.Owner.Owned() > 1 }) {
		f.Advice = "More members will not help, as each of these has a member to itself. Speed up processing, or add partitions."
	}
	return f
}

// growing reports whether the floor of the lag has risen, and still is rising. A
// single step up, as a rebalance or a burst leaves, is not growth.
func (r *Row) growing() bool {
	p := &r.progress
	n := len(p.troughs)
	if n < 4 || p.troughs[n-1].at-p.troughs[0].at < growingAfter || p.overdue() {
		return false
	}
	inflow, _ := p.inflow()
	first, middle, last := p.troughs[0].lag(), p.troughs[n/2].lag(), p.troughs[n-1].lag()
	return middle-first > noise(inflow) && last-middle > noise(inflow)
}

// settled reports whether the assignment has stood long enough to be judged.
func (g *Group) settled() bool {
	last := g.Last()
	return last == nil || last.Settled && g.now()-last.End > settledAfter
}

func (g *Group) skew() *Finding {
	members := without(g.Members, func(m *Member) bool { return m.Phase != Active })
	if len(members) < 2 || !g.settled() || slices.ContainsFunc(members, func(m *Member) bool { return !slices.Equal(m.Topics, members[0].Topics) }) {
		return nil // members that read different topics are not meant to be equal
	}
	byOwned := func(a, b *Member) int { return a.Owned() - b.Owned() }
	if most, least := slices.MaxFunc(members, byOwned), slices.MinFunc(members, byOwned); most.Owned() >= max(least.Owned()+2, 2*least.Owned()) {
		f := &Finding{
			Kind: FindingSkew, Title: "Partitions are shared unevenly",
			Evidence: fmt.Sprintf("%s has %s and %s has %d.", most.Label, Count(most.Owned(), "partition"), least.Label, least.Owned()),
			Advice:   "Check whether the assignor means to do that; cooperative-sticky and uniform share evenly.",
		}
		if g.Assignor == "range" {
			f.Advice = "The range assignor favours the first members on every topic. Try cooperative-sticky, or uniform under KIP-848."
		}
		return f
	}
	inflows, sum := map[*Member]float64{}, 0.0
	for _, row := range g.Rows {
		// Over less than half a minute, a sticky producer alone looks like skew.
		if p := &row.progress; row.Owner != nil && len(p.ends) > 0 && p.latest.at-p.ends[0].at >= growingAfter {
			rate, _ := p.inflow()
			inflows[row.Owner], sum = inflows[row.Owner]+rate, sum+rate
		}
	}
	busiest := slices.MaxFunc(members, func(a, b *Member) int { return cmp.Compare(inflows[a], inflows[b]) })
	others := (sum - inflows[busiest]) / float64(max(1, len(inflows)-1))
	if len(inflows) < 2 || inflows[busiest] < max(skewLeastRate, skewFactor*others) {
		return nil
	}
	return &Finding{
		Kind: FindingSkew, Title: busiest.Label + " gets far more than its share of messages",
		Evidence: fmt.Sprintf("Its partitions receive about %.0f a second, and the other members' %.0f each.", inflows[busiest], others),
		Advice:   "Look for a hot key, or a producer that favours some partitions.",
	}
}

func (g *Group) idlers() *Finding {
	members, idle := g.Headcount()
	if idle == 0 || len(g.Rows) == 0 || !g.settled() {
		return nil
	}
	var labels []string
	for _, m := range g.Members {
		if m.Idle() {
			labels = append(labels, m.Label)
		}
	}
	read := len(without(g.Rows, func(row *Row) bool { return row.Unsubscribed }))
	f := &Finding{
		Kind: FindingIdle, Title: Count(idle, "member") + " idle",
		Evidence: fmt.Sprintf("%s got nothing: the group has %s for %s.", Names(labels, "members"), Count(members, "member"), Count(read, "partition")),
		Advice:   "That is fine for standbys. To put them to work, add partitions.",
	}
	if read >= members {
		f.Advice = "There are enough partitions, so look at the assignor and the subscriptions."
	}
	return f
}

// rowNames is the subject of a sentence about rows, with its "has" or "have".
func rowNames(rows []*Row) string {
	if len(rows) == 1 {
		return rows[0].Name() + " has"
	}
	names := make([]string, len(rows))
	for i, row := range rows[:min(len(rows), 3)] {
		names[i] = row.Name()
	}
	return Names(names, "partitions") + " have"
}

// lengthOf writes a length of time, which is a lower bound if it began before the
// first look.
func lengthOf(d time.Duration, atLeast bool) string {
	text := Seconds(d).String()
	if d < 100*time.Second {
		text = fmt.Sprintf("%d s", d/time.Second)
	}
	if atLeast {
		return "at least " + text
	}
	return text
}
