package observe_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// fleetFeed is a Fleet, and the State that its inputs give.
type fleetFeed struct {
	*feed
	fleet *observe.Fleet
	state group.State
}

func watchMany(t *testing.T, c *observetest.Cluster, choice observe.Choice) *fleetFeed {
	f := &fleetFeed{feed: &feed{t: t, began: time.Now()}}
	config := observe.FleetConfig{Choice: choice, Interval: 20 * time.Millisecond, QuietInterval: 200 * time.Millisecond, OffsetsInterval: 200 * time.Millisecond}
	f.Feed(&input.Scope{Interval: config.Interval, QuietInterval: config.QuietInterval})
	f.fleet = observe.StartFleet(c.Settings(), config, f)
	t.Cleanup(f.fleet.Stop)
	return f
}

// until reduces what is fed, until the named groups are all as wanted.
func (f *fleetFeed) until(what string, names []string, want func(*group.Group) bool) {
	f.t.Helper()
	f.await(what, func(in input.Timed) bool {
		f.state.Apply(in)
		return !slices.ContainsFunc(names, func(name string) bool {
			own := f.state.Fleet.State(name)
			return own == nil || !want(own.Main())
		})
	})
}

func lagOf(n int64) func(*group.Group) bool {
	return func(g *group.Group) bool {
		return g.Trouble() == "" && g.Lag.Sum == n && g.Lag.Counted > 0 && g.Lag.Unknown == 0
	}
}

// manyGroups makes n groups of one member, each with a lag of 6 on the topic t.
func manyGroups(t *testing.T, n int) (c *observetest.Cluster, names []string) {
	c = observetest.Start(t)
	c.Topic("t", 3, 10)
	for i := range n {
		names = append(names, fmt.Sprint("g", i))
		c.Commit(names[i], "t", 7, 8, 9)
		c.Own(names[i], "t", 0, 1, 2)
	}
	return c, names
}

func TestFleetBatchesByCoordinatorAndReadsATopicOnce(t *testing.T) {
	testwait.Parallel(t)
	c, names := manyGroups(t, 30)
	log := c.Record()
	f := watchMany(t, c, observe.Choice{})
	f.until("every lag", names, lagOf(6))
	for _, r := range log.Of(kmsg.DescribeGroups) {
		asked := r.Request.(*kmsg.DescribeGroupsRequest).Groups
		own := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.CoordinatorFor(name) != r.Node })
		equal(t, "the groups in one request", slices.Sorted(slices.Values(asked)), slices.Sorted(slices.Values(own)))
	}
	for _, r := range log.Of(kmsg.ListOffsets) {
		equal(t, "partitions in one request", len(r.Request.(*kmsg.ListOffsetsRequest).Topics[0].Partitions), 1)
	}
	if ends, commits := len(log.Of(kmsg.ListOffsets)), len(log.Of(kmsg.OffsetFetch)); ends > 9*commits {
		t.Errorf("%d ListOffsets for %d OffsetFetch", ends, commits)
	}
	equal(t, "FindCoordinator requests", len(log.Of(kmsg.FindCoordinator)), 0)
	f.until("a few rounds", names, func(g *group.Group) bool { return g.PolledAt > g.FirstSeen+time.Second })
	equal(t, "polls fed, which is one for each group", len(slices.DeleteFunc(slices.Clone(f.all()), func(in input.Timed) bool { return !input.Is[*input.Poll](in) })), 30)
	log.OnlyReads(t)
}

func TestFleetPollsTheOpenGroupBetweenRounds(t *testing.T) {
	testwait.Parallel(t)
	c, names := manyGroups(t, 9)
	f := watchMany(t, c, observe.Choice{})
	f.until("every lag", names, lagOf(6))
	f.skip()
	f.fleet.Open("g4")
	for range 10 {
		equal(t, "the group polled", f.poll("Stable", 1).Group, "g4")
	}
}

func TestFleetFollowsAGroupThatAppearsAndChangesType(t *testing.T) {
	testwait.Parallel(t)
	c, names := manyGroups(t, 1)
	f := watchMany(t, c, observe.Choice{Names: []string{"g0", "late"}})
	f.until("the first look", append(names, "late"), func(g *group.Group) bool { return g.State != "" })
	equal(t, "state", f.state.Fleet.State("late").Main().State, input.StateDead)
	c.Consume("late", "a", []string{"t"}, kgo.ServerSideBalancer())
	f.until("its member", []string{"late"}, func(g *group.Group) bool {
		return g.Protocol == input.Consumer && len(g.Members) == 1 && g.Members[0].Owned() == 3 && g.Partitions[0].End.Known
	})
}

func TestFleetLosesOnlyTheGroupsOfABrokenBroker(t *testing.T) {
	testwait.Parallel(t)
	for name, fault := range map[string]func(*observetest.Port, bool){
		"hung": func(p *observetest.Port, on bool) {
			if p.Mute.Store(on); !on {
				p.Drop()
			}
		},
		"dead": func(p *observetest.Port, on bool) {
			p.Down.Store(on)
			p.Drop()
		},
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c, names := manyGroups(t, 12)
			observetest.Must(t, c.MoveTopicPartition("t", 0, 1)) // the broken broker is the bootstrap one, and leads nothing
			others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.CoordinatorFor(name) == 0 })
			if len(others) == len(names) || len(others) == 0 {
				t.Fatal("the groups are not spread over the brokers")
			}
			f := watchMany(t, c, observe.Choice{})
			f.until("every lag", names, lagOf(6))
			producer := observetest.NewWriter(t, c.Ports[1].Addr().String())
			producer.Produce("t", 3, 1)
			f.until("the new lag", names, lagOf(9))
			fault(c.Ports[0], true)
			since := f.Now()
			producer.Produce("t", 3, 1)
			f.until("the other groups to go on", others, func(g *group.Group) bool { return lagOf(12)(g) && g.PolledAt > since+time.Second })
			for _, g := range f.state.Fleet.Groups {
				equal(t, g.Name+" is up to date", g.PolledAt > since+time.Second/2, slices.Contains(others, g.Name))
			}
			fault(c.Ports[0], false)
			f.until("every group again", names, lagOf(12))
			f.never("trouble for a group on a sound broker", func(in input.Timed) bool {
				trouble, ok := in.Input.(*input.Trouble)
				return ok && slices.Contains(others, trouble.Group)
			})
			for _, g := range f.state.Fleet.Groups {
				equal(t, "the rebalances of "+g.Name, len(g.Rebalances), 0)
			}
		})
	}
}

func TestFleetFollowsMovedCoordinators(t *testing.T) {
	testwait.Parallel(t)
	c, names := manyGroups(t, 12)
	f := watchMany(t, c, observe.Choice{})
	f.until("every lag", names, lagOf(6))
	c.RehashCoordinators()
	c.Produce("t", 3, 1)
	since := f.Now()
	f.until("every group again", names, func(g *group.Group) bool { return lagOf(9)(g) && g.PolledAt > since })
	f.neverEmpty()
}

func TestFleetTellsOfAForbiddenGroupAlone(t *testing.T) {
	testwait.Parallel(t)
	c, names := manyGroups(t, 6)
	all, err := (&kmsg.DescribeGroupsRequest{Groups: names}).RequestWith(t.Context(), c.Client)
	observetest.Must(t, err)
	described := map[string]kmsg.DescribeGroupsResponseGroup{}
	for _, g := range all.Groups {
		described[g.Group] = g
	}
	described["g0"] = kmsg.DescribeGroupsResponseGroup{Group: "g0", ErrorCode: kerr.GroupAuthorizationFailed.Code}
	observetest.Answer(c, func(r *kmsg.DescribeGroupsRequest) kmsg.Response {
		response := &kmsg.DescribeGroupsResponse{}
		for _, name := range r.Groups {
			response.Groups = append(response.Groups, described[name])
		}
		return response
	})
	f := watchMany(t, c, observe.Choice{})
	f.until("a refusal, and the other lags", slices.Collect(maps.Keys(described)), func(g *group.Group) bool {
		if g.Name == "g0" {
			return strings.Contains(g.Trouble(), "not allowed to see group g0")
		}
		return lagOf(6)(g)
	})
	equal(t, "the list's problem", f.state.Fleet.Problem, "")
}

func TestFleetFindsAnOpenTransaction(t *testing.T) {
	testwait.Parallel(t)
	c, names := manyGroups(t, 2)
	c.Commit("held", "t", 10, 10, 10)
	c.Own("held", "t", 0, 1, 2)
	c.OpenTransaction("t")
	f := watchMany(t, c, observe.Choice{Names: append(names, "held")})
	held := f.await("the last stable offset", func(in input.Timed) bool {
		offsets, ok := in.Input.(*input.Offsets)
		return ok && offsets.Group == "held" && len(offsets.Stable) > 0
	})
	equal(t, "held back", held.Input.(*input.Offsets).Stable, []input.Position{{TopicPartition: input.TopicPartition{Topic: "t"}, Offset: 10}})
}
