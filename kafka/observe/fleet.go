package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

const (
	// listInterval is how often brokers and groups are listed. While any group is failing it
	// is relistInterval, since another broker may have taken the group over.
	listInterval   = 5 * time.Second
	relistInterval = time.Second
	// deadKept is how long a deleted group stays on the list.
	deadKept = 5 * time.Minute
	// Beyond its rounds, a fleet spends at most extraRate requests a second on groups that
	// are changing, however many those are.
	extraRate, extraBurst = 15, 100
	// partitionsPerSecond sets how often the offsets of all groups are read.
	partitionsPerSecond = 7000
	slowestOffsets      = 5 * time.Second
)

// FleetConfig says which groups to observe, and how often.
type FleetConfig struct {
	Choice
	// Interval is for a group that is changing or open, and QuietInterval for the rest.
	Interval, QuietInterval time.Duration
	// OffsetsInterval is for the open group's offsets.
	OffsetsInterval time.Duration
}

// Fleet polls many groups and feeds the replies to a sink, which must have had a Scope.
// Each broker has a loop of its own, so that one which hangs delays only its own groups.
type Fleet struct {
	observer *Observer
	config   FleetConfig
	extra    *rate.Limiter

	// mu is held while feeding too, so that a group's inputs lie between its being added
	// to the roster and removed from it.
	mu sync.Mutex
	// groups are by label, and labels by the other name that a typed one may stand for.
	groups  map[string]*followed
	labels  map[string]string
	brokers map[node]*brokerPoller
	// lively are the groups that may want a request between rounds.
	lively map[string]*followed
	opened string
	// told is the last roster, and unreachable why the brokers could not be listed.
	told        input.Roster
	unreachable error
	// admitted counts the groups on the roster, and partitions theirs.
	admitted, partitions int
}

// followed is one group of a Fleet.
type followed struct {
	// label is what inputs call it, and name what the broker does.
	label, name string
	groupType   string
	named       bool
	// admitted means on the roster. The others wait for room, or to read a chosen topic.
	admitted    bool
	coordinator node

	last *input.Poll
	// topics are those that its members were last seen to read.
	topics     []string
	partitions int
	failing    bool
	// trouble is what was last told of the polls, and of the offsets.
	trouble, offsetsTrouble string
	doubt                   doubt

	listedAt, locatedAt, soughtAt, answeredAt, changedAt, examinedAt time.Time

	offsets followedOffsets
}

// StartFleet begins polling.
func StartFleet(settings connect.Settings, config FleetConfig, sink input.Sink) *Fleet {
	ctx, o := newObserver(settings, Config{}, sink)
	f := &Fleet{
		observer: o, config: config, extra: rate.NewLimiter(extraRate, extraBurst),
		groups: map[string]*followed{}, labels: map[string]string{}, brokers: map[node]*brokerPoller{},
		lively: map[string]*followed{},
	}
	for _, label := range config.Names {
		f.follow(label, label).named = true
		if name, escaped := unescape(label); escaped {
			f.labels[name] = label
		}
	}
	f.tellRoster()
	o.loops.Go(func() { f.supervise(ctx) })
	o.loops.Go(func() { f.readOffsets(ctx) })
	return f
}

// Stop ends the polling at once, even if a broker hangs.
func (f *Fleet) Stop() { f.observer.Stop() }

// Open has one group polled at the full rate, in place of the last. No name means none.
func (f *Fleet) Open(label string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.opened = label
}

// candidates are the groups to consider for a round, or for a request between rounds.
func (f *Fleet) candidates(round bool) map[string]*followed {
	if round {
		return f.groups
	}
	if g := f.groups[f.opened]; g != nil {
		f.lively[g.label] = g
	}
	return f.lively
}

// Label is what inputs call a listed group. Kafka allows the empty name, but to the
// reducer that means no group, so it goes by its quoted form.
func Label(name string) string { return cmp.Or(name, `""`) }

func (f *Fleet) follow(label, name string) *followed {
	g := &followed{label: label, name: name, groupType: string(input.Classic), answeredAt: time.Now(), doubt: doubt{group: label}}
	g.offsets.hurry, g.offsets.doubt = newHurry(f.config.Interval), doubt{group: label}
	f.groups[label] = g
	return g
}

// supervise keeps a poller for each broker, and finds the coordinators that no list gives.
func (f *Fleet) supervise(ctx context.Context) {
	interval := relistInterval / 2
	var metAt time.Time
	f.observer.repeat(ctx, loop{interval: &interval, failed: f.brokersUnknown, poll: func(t turn) error {
		if first := metAt.IsZero(); first || time.Since(metAt) >= f.listEvery() {
			nodes, err := t.client.nodes()
			if err != nil {
				return err
			}
			metAt = time.Now()
			if f.meet(ctx, nodes); first {
				return nil // the lists will place nearly every group
			}
		}
		f.locate(t.client)
		return nil
	}})
}

func (f *Fleet) listEvery() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, g := range f.groups {
		if g.failing {
			return max(relistInterval, f.config.QuietInterval)
		}
	}
	return max(listInterval, f.config.QuietInterval)
}

func (f *Fleet) brokersUnknown(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unreachable = err
	f.tellRoster()
}

// meet starts a poller for each new broker, and ends those of brokers that have left the
// cluster, once their groups have gone elsewhere.
func (f *Fleet) meet(ctx context.Context, nodes []node) {
	f.mu.Lock()
	defer f.mu.Unlock()
	needed := map[node]bool{}
	for _, n := range nodes {
		needed[n] = true
		if f.brokers[n] == nil {
			f.brokers[n] = f.startPoller(ctx, n)
		}
	}
	for _, g := range f.groups {
		needed[g.coordinator] = needed[g.coordinator] || g.admitted
	}
	for n, b := range f.brokers {
		if !needed[n] {
			b.stop()
			delete(f.brokers, n)
		}
	}
	f.unreachable = nil
	f.tellRoster()
}

// locate asks for the coordinators of a few groups that no broker has listed lately: those
// that do not exist, or may not be seen.
func (f *Fleet) locate(c *Client) {
	const atOnce = 2
	f.mu.Lock()
	var lost []*followed
	var names []string
	for _, g := range f.groups {
		unplaced, lately := g.coordinator == node{}, latest(g.listedAt, g.locatedAt)
		if g.admitted && (unplaced || g.failing) && time.Since(lately) > 2*listInterval && (len(lost) < atOnce || lately.IsZero()) {
			lost, names, g.locatedAt = append(lost, g), append(names, g.name), time.Now()
		}
	}
	f.mu.Unlock()
	for i, g := range lost {
		found, err := c.coordinator(names[i])
		c.coordinators.delete(names[i])
		f.mu.Lock()
		if err == nil {
			g.coordinator = found
		} else if g.coordinator == (node{}) {
			if f.fail(g, err); Passing(err) {
				g.locatedAt = time.Time{}
			}
		}
		f.mu.Unlock()
	}
}

// fail tells that a group could not be described, unless that may be over in a moment.
func (f *Fleet) fail(g *followed, err error) {
	_, refused := errors.AsType[*GroupError](err)
	g.failing = g.admitted && (Passing(err) || !refused && !errors.Is(err, errTooManyPartitions) && !errors.Is(err, errUnknownType))
	if brief := Passing(err) && time.Since(g.answeredAt) < passingTrouble+f.config.QuietInterval; g.admitted && !brief && g.trouble != err.Error() {
		g.trouble = err.Error()
		f.observer.sink.Feed(&input.Trouble{Group: g.label, Text: g.trouble})
	}
}

// charge counts a group's partitions, unless that would pass the limit.
func (f *Fleet) charge(g *followed, partitions int) error {
	if f.partitions-g.partitions+partitions > MostPartitions {
		return errTooManyPartitions
	}
	f.partitions, g.partitions = f.partitions-g.partitions+partitions, partitions
	return nil
}

// tellRoster adds and removes groups, and feeds a Roster if anything has changed.
func (f *Fleet) tellRoster() {
	r, waiting := input.Roster{Listed: len(f.brokers) > 0 || f.unreachable != nil, OffsetsInterval: f.offsetsInterval()}, 0
	for _, g := range f.groups {
		gone := !g.admitted || g.last != nil && g.last.State == input.StateDead
		switch wanted := g.named || len(f.config.Topics) == 0 || f.config.readBy(g.topics); {
		case gone && !g.named && g.label != f.opened && time.Since(g.listedAt) > deadKept:
			delete(f.lively, g.label)
			if delete(f.groups, g.label); g.admitted {
				r.Removed, f.admitted, f.partitions = append(r.Removed, g.label), f.admitted-1, f.partitions-g.partitions
			}
		case g.admitted:
		case !wanted:
			r.Listed = r.Listed && !g.examinedAt.IsZero()
		case f.admitted < MostGroups:
			r.Added, g.admitted, f.admitted = append(r.Added, g.label), true, f.admitted+1
		default:
			waiting++
		}
	}
	var silent []error
	for _, n := range slices.SortedFunc(maps.Keys(f.brokers), func(a, b node) int { return cmp.Compare(a.id, b.id) }) {
		b := f.brokers[n]
		if r.Listed = r.Listed && b.asked; b.listError != nil {
			silent = append(silent, b.listError)
		}
	}
	switch {
	case f.unreachable != nil:
		r.Problem = f.unreachable.Error()
	case len(silent) > 0 && f.config.open():
		r.Problem = fmt.Sprintf("%d of %s did not list groups: %v", len(silent), text.Count(len(f.brokers), "broker"), silent[0])
	case waiting > 0:
		r.Problem = fmt.Sprintf("only %s groups are watched, which is the limit: %s", text.Number(MostGroups), narrowDown)
	}
	r.Listed = r.Listed || f.told.Listed
	if len(r.Added)+len(r.Removed) > 0 || r.Listed != f.told.Listed || r.Problem != f.told.Problem || r.OffsetsInterval != f.told.OffsetsInterval {
		slices.Sort(r.Added)
		slices.Sort(r.Removed)
		f.told = r
		f.observer.sink.Feed(&r)
	}
}

// offsetsInterval is the time between readings of all the groups' offsets.
func (f *Fleet) offsetsInterval() time.Duration {
	needed := time.Duration((f.partitions+partitionsPerSecond-1)/partitionsPerSecond) * time.Second
	return max(min(needed, slowestOffsets), f.config.QuietInterval, f.config.OffsetsInterval)
}
