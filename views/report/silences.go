package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// silences are the stretches in which a member held partitions and committed nothing.
type silences struct {
	over []*silence
	// open has the members that are found silent now, and exits when each last left
	// or restarted. Both go by label, which outlives a member id.
	open  map[string]*silence
	exits map[string]time.Duration
	// readAt is the time of the reading before the one being taken.
	readAt time.Duration
}

type silence struct {
	group.Stretch
	member     string
	partitions input.Partitions
	end        silenceEnd
	// dropped means that it ended in a rebalance, whose pause includes it.
	dropped bool
	// commits is the sum of the partitions' commits while it is open.
	commits int64
}

// silenceEnd is how a silence ended: one of these, or the reason of a silence event.
type silenceEnd string

const (
	stillSilent    silenceEnd = "still silent at the end"
	commitsResumed silenceEnd = "commits resumed"
	silentLeft                = silenceEnd(group.CauseVanished)
	silentRestart             = silenceEnd(group.CauseRestarted)
)

func newSilences() silences {
	return silences{open: map[string]*silence{}, exits: map[string]time.Duration{}}
}

func (s *silence) held(p group.Affected) bool {
	return slices.Contains(s.partitions[p.Topic], p.Partition)
}

// unread is the partition time that the silence covers.
func (s *silence) unread() time.Duration { return (s.To - s.From) * time.Duration(s.partitions.Len()) }

// addEvent takes a silence event, of which there is one for each topic. It comes with
// the first reading after the member's exit, which is when the silence ended.
func (ss *silences) addEvent(e group.Event) *silence {
	delete(ss.open, e.Member)
	until := cmp.Or(ss.exits[e.Member], e.At.Duration())
	if n := len(ss.over); n == 0 || ss.over[n-1].member != e.Member || ss.over[n-1].To != until {
		ss.over = append(ss.over, &silence{
			Stretch: group.Stretch{From: until - e.Silent.Duration(), To: until},
			member:  e.Member, partitions: input.Partitions{}, end: silenceEnd(e.Reason), dropped: silenceEnd(e.Reason) != silentRestart,
		})
	}
	s := ss.over[len(ss.over)-1]
	s.partitions[e.Topic] = e.Partitions
	return s
}

// update follows the members that findings name as silent, and returns the silences
// that have ended with no event.
func (ss *silences) update(g *group.Group, now time.Duration) (ended []*silence) {
	for _, label := range slices.Sorted(maps.Keys(ss.open)) {
		s := ss.open[label]
		switch exit := ss.exits[label]; {
		case exit > s.From && exit >= ss.readAt:
			s.To = exit // its event may come with the next reading
			continue
		case exit > s.From:
			s.To, s.end = exit, silentLeft
		case commitSum(g, s.partitions) != s.commits:
			s.To, s.end = now, commitsResumed
		default:
			s.To = now
			continue
		}
		delete(ss.open, label)
		ended = append(ended, s)
	}
	ss.over, ss.readAt = append(ss.over, ended...), now
	for _, m := range g.Members {
		again := slices.ContainsFunc(ended, func(s *silence) bool { return s.member == m.Label })
		accountedFor := again || ss.open[m.Label] != nil || ss.exits[m.Label] > m.StalledSince
		if m.Stalled && !accountedFor {
			held := lastHeld(g, m)
			ss.open[m.Label] = &silence{
				Stretch: group.Stretch{From: m.StalledSince, To: now},
				member:  m.Label, partitions: held, end: stillSilent, commits: commitSum(g, held),
			}
		}
	}
	return ended
}

// lastHeld includes what an eager rebalance has since taken from the member.
func lastHeld(g *group.Group, m *group.Member) input.Partitions {
	held := m.Partitions()
	if g.Open() == nil {
		return held
	}
	for _, partition := range g.Partitions {
		if partition.Owner == nil && partition.Previous == m {
			held.Add(partition.TopicPartition)
		}
	}
	return held
}

func commitSum(g *group.Group, partitions input.Partitions) (sum int64) {
	for topic, numbers := range partitions {
		for _, n := range numbers {
			if partition := g.Partition(input.TopicPartition{Topic: topic, Partition: n}); partition != nil {
				sum += partition.Committed.N
			}
		}
	}
	return sum
}

// openAt lists the silences that the recording ends in, at end.
func (ss *silences) openAt(end time.Duration) (list []*silence) {
	for _, label := range slices.Sorted(maps.Keys(ss.open)) {
		s := *ss.open[label]
		if exit := ss.exits[label]; exit > s.From {
			s.To, s.end = exit, silentLeft
		} else {
			s.To = end
		}
		list = append(list, &s)
	}
	return list
}

// restartsIn lists the silences in a stretch from which a static member came back.
func (ss *silences) restartsIn(stretch group.Stretch) []*silence {
	return slices.DeleteFunc(slices.Clone(ss.over), func(s *silence) bool { return s.end != silentRestart || !overlap(s.Stretch, stretch) })
}

// list has them all, in the order that they began.
func (ss *silences) list(end time.Duration) []*silence {
	all := slices.Concat(ss.over, ss.openAt(end))
	slices.SortStableFunc(all, func(a, b *silence) int { return cmp.Compare(a.From, b.From) })
	return all
}
