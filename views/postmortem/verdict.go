package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
)

// briefWatch is too short to clear a group: one that commits once a minute is healthy,
// so a stall can take longer than this to show.
const briefWatch = 90 * time.Second

// verdict says what went wrong in a watched group, and what else was done to it.
func (w writer) verdict() {
	serious, info := w.faults.ranked()
	w.add(block{Lead: w.lead(serious)})
	if doubts := w.doubts(len(serious) == 0); doubts != "" {
		w.text("%s", doubts)
	}
	for _, f := range serious[:min(len(serious), maxFaults)] {
		w.faultEntry(f)
	}
	if len(serious) > maxFaults {
		w.section("More faults", func() { w.faultTable(serious[maxFaults:]) })
	}
	w.rolloutEntries()
	if notes := slices.Concat(w.jumpNotes(), w.infoNotes(info)); len(notes) > 0 {
		w.section("Also noted", func() { w.add(block{Items: notes}) })
	}
}

// missing reports whether the broker never knew the group.
func (c *chapter) missing() bool { return c.State == group.StateDead && len(c.roster.entries) == 0 }

func (w writer) lead(serious []*fault) string {
	watched := "in " + length(w.end-w.FirstSeen) + " of watching"
	standing := 0
	for _, f := range serious {
		if !f.cleared {
			standing++
		}
	}
	switch n := len(serious); {
	case !w.answered():
		return "There is no verdict: the broker never described the group."
	case n == 0 && w.missing():
		return "There is no verdict: the broker knew no such group."
	case n == 0:
		return "Nothing was found wrong " + watched + when(len(w.jumps) > 0, ", but commits were moved") + "."
	case n == 1 && standing == 0:
		return "One fault was found " + watched + ". It was over by " + w.at(serious[0].To) + "."
	case n == 1:
		return "One fault was found " + watched + ". It was not over when the recording ended."
	case standing == 0:
		last := slices.MaxFunc(serious, func(a, b *fault) int { return cmp.Compare(a.To, b.To) })
		return fmt.Sprintf("%s were found %s. They were over by %s.", group.Count(n, "fault"), watched, w.at(last.To))
	default:
		return fmt.Sprintf("%s were found %s, with %s not over when the recording ended.", group.Count(n, "fault"), watched, group.Number(standing))
	}
}

// headline is the verdict in one cell of a table.
func (w writer) headline() string {
	switch serious, _ := w.faults.ranked(); {
	case len(serious) > 0:
		return sentence(serious[0].Title) + when(len(serious) > 1, ", and "+group.Number(len(serious)-1)+" more")
	case !w.answered() || w.missing():
		return "none"
	}
	return "nothing found wrong"
}

// doubts says what the verdict could not take in.
func (w writer) doubts(healthy bool) string {
	if !w.answered() || w.missing() {
		return ""
	}
	blind, noOffsets := w.outageKinds()
	var doubts []string
	if len(blind) > 0 {
		doubts = append(doubts, "The watch was blind "+w.outageTimes(blind)+". What the group did and undid meanwhile is not known.")
	}
	switch {
	case !w.Consumes():
		doubts = append(doubts, "Its members are not consumers, so only its membership and rebalances were judged.")
	case w.OffsetsAt == 0:
		doubts = append(doubts, "Its offsets were never read, and no fault can be found without them.")
	case len(noOffsets) > 0:
		doubts = append(doubts, "Offsets could not be read "+w.outageTimes(noOffsets)+", and nothing was judged meanwhile.")
	}
	if healthy && w.end-w.FirstSeen < briefWatch {
		doubts = append(doubts, "A stall or growing lag can take longer than this recording to show.")
	}
	return strings.Join(doubts, " ")
}

func (w writer) outageTimes(outages []outage) string {
	var total time.Duration
	for _, o := range outages {
		total += o.To - o.From
	}
	if len(outages) == 1 {
		return fmt.Sprintf("for %s, from %s to %s", length(total), w.at(outages[0].From), w.at(outages[0].To))
	}
	return times(len(outages)) + ", for " + length(total) + " in all"
}

func (w writer) faultEntry(f *fault) {
	evidence := "Evidence"
	if f.toldAt < f.To-time.Minute {
		evidence += " at " + w.at(f.toldAt)
	}
	w.entry(tone(f.peak), capital(string(f.peak)), sentence(f.Title), []fact{
		{"When", capital(w.faultTimes(f)) + "."},
		{"Who", suspects(f)},
		{"Where", affected(f)},
		{evidence, sentence(f.Evidence)},
		{"What to do", sentence(f.Advice)},
		{"Meanwhile", w.meanwhile(f)},
		{"As it unfolded", w.course(f)},
	})
}

// since is a time of day, before which nothing was seen if it is that of the first look.
func (w writer) since(at time.Duration) string {
	return w.at(at) + when(at <= w.lags.firstAt() || at <= w.outages.firstAnswer, " or earlier")
}

func (w writer) faultTimes(f *fault) string {
	if f.cleared {
		return fmt.Sprintf("from %s until it cleared at %s (%s)", w.since(f.From), w.at(f.To), roughly(f.To-f.From))
	}
	return fmt.Sprintf("since %s, and not over when last seen at %s (%s)", w.since(f.From), w.at(f.To), roughly(f.To-f.From))
}

func suspects(f *fault) string {
	var who []string
	for _, s := range f.Suspects {
		who = append(who, whereabouts(s.Member, s.ClientID, s.InstanceID, s.Host))
	}
	return someOf(who, maxNamed)
}

// whereabouts names a member with all that helps to find its process.
func whereabouts(label, clientID, instanceID, host string) string {
	return name(label) + bracketed(joinCommas([]string{
		when(clientID != "", "client id "+name(clientID)),
		when(instanceID != "", "instance id "+name(instanceID)),
		when(host != "", "host "+name(address(host))),
	}))
}

// affected gives the offsets too where a commit stands and no member is to blame.
func affected(f *fault) string {
	standing := f.Kind == group.FindingStalled && len(f.Suspects) == 0 && len(f.Affected) == len(f.commits)
	var each []string
	partitions := group.Partitions{}
	for i, p := range f.Affected {
		partitions.Add(group.TP(p))
		if standing {
			each = append(each, name(group.TP(p).Name())+when(f.commits[i].Known, fmt.Sprint(" at offset ", f.commits[i].N)))
		}
	}
	if standing {
		return someOf(each, offsetsShown)
	}
	return partitionList(partitions)
}

// meanwhile tells what coincided with a fault, which need not be its doing.
func (w writer) meanwhile(f *fault) string {
	var parts []string
	if within := w.rebalancesIn(f.Stretch); len(within) > 0 {
		parts = append(parts, rebalanceRange(within)+when(w.Consumes(), " paused "+w.costOf(within).pausedWords())+
			when(w.Consumes() && slices.ContainsFunc(within, endsSilence), ", counting the time unread before a silent member was dropped")+".")
	}
	if peak := w.lags.highestIn(f.Stretch); peak.Sum > 0 {
		parts = append(parts, "Total lag reached "+lagText(peak.Total)+".")
	}
	if rollout := w.rolloutAt(f.Stretch); rollout != "" {
		parts = append(parts, "It overlapped "+when(!strings.Contains(rollout, " "), "the ")+rollout+".")
	}
	return strings.Join(parts, " ")
}

func endsSilence(r *group.Rebalance) bool {
	return r.CausedBy(group.CauseCrashed) || r.CausedBy(group.CauseHung)
}

// course tells how a finding sharpened, if it did.
func (w writer) course(f *fault) string {
	var turns []string
	for i, t := range f.turns {
		if i == 1 && f.skippedTurns > 0 {
			turns = append(turns, group.Count(f.skippedTurns, "more change"))
		}
		turns = append(turns, w.at(t.at)+" “"+sentence(t.title)+"”")
	}
	return when(len(turns) > 1, strings.Join(turns, "; ")+".")
}

func (w writer) faultTable(faults []*fault) {
	var rows [][]string
	for _, f := range faults[:min(len(faults), maxEvents)] {
		rows = append(rows, []string{w.at(f.From), cmp.Or(when(f.cleared, w.at(f.To)), "not over"), string(f.peak), sentence(f.Title)})
	}
	w.table([]column{{"From", instant}, {"To", instant}, {"Severity", prose}, {"Fault", prose}}, rows)
	if len(rows) < len(faults) {
		w.note("These are the %d most serious of %s more.", len(rows), group.Number(len(faults)))
	}
}

// infoNotes tell of what a healthy group may also do.
func (w writer) infoNotes(info []*fault) (notes []string) {
	for _, f := range info[:min(len(info), maxNotes)] {
		period := "Since " + w.since(f.From)
		if f.cleared {
			period = "From " + w.since(f.From) + " to " + w.at(f.To)
		}
		// Advice on what is harmless and over would only be noise.
		notes = append(notes, period+": "+sentence(f.Title)+". "+sentence(f.Evidence)+when(!f.cleared, " "+sentence(f.Advice)))
	}
	if len(info) > maxNotes {
		notes = append(notes, "And "+group.Number(len(info)-maxNotes)+" more of the kind that a healthy group may also have.")
	}
	return notes
}

// jumpNotes tell of the commits that were rewound or leapt.
func (w writer) jumpNotes() (notes []string) {
	for _, e := range w.jumps[:min(len(w.jumps), maxNotes)] {
		where := "the commits of " + partitionList(group.Partitions{e.Topic: e.Partitions})
		to := ""
		if len(e.Partitions) == 1 {
			where, to = "the commit of "+name(group.TP{Topic: e.Topic, Partition: e.Partitions[0]}.Name()), fmt.Sprint(" to offset ", e.Offsets[0])
		}
		what := "went back" + to + ", so " + group.Count(e.Messages, "message") + " will be read again"
		if e.Type == group.EventLeapt {
			what = "leapt ahead" + to + ", probably skipping " + group.Count(e.Messages, "message")
		}
		notes = append(notes, "At "+w.at(e.At.Duration())+" "+where+" "+what+".")
	}
	if len(w.jumps) > maxNotes {
		notes = append(notes, "Commits were moved "+times(len(w.jumps)-maxNotes)+" more.")
	}
	return notes
}
