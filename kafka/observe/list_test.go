package observe

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestThousandsOfGroupsTakeFewRequests(t *testing.T) {
	testwait.Parallel(t)
	const groups = 2000
	c := observetest.Start(t)
	c.Topic("t", 3, 10)
	for i := range groups {
		c.Commit(fmt.Sprintf("g%04d", i), "t", int64(i%10), 10, 10)
	}
	log := c.Record()
	listings := surveyed(t, clientOf(t, c))
	equal(t, "groups", len(listings), groups)
	for i, l := range listings {
		if want := (group.Total{Sum: int64(10 - i%10), Counted: 3}); l.Name != fmt.Sprintf("g%04d", i) || l.Lag != want || !l.MembersKnown {
			t.Fatalf("entry %d is %+v", i, l)
		}
	}
	if n := len(log.Of()); n > 60 {
		t.Errorf("%d requests", n)
	}
	equal(t, "ListOffsets, for the starts and the ends", len(log.Of(kmsg.ListOffsets)), 6)
}

func TestGroupListedTwiceIsOneEntry(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	c.PretendListed(kmsg.ListGroupsResponseGroup{Group: "g", ProtocolType: "consumer", GroupState: "Empty", GroupType: "Classic"})
	equal(t, "listings", surveyed(t, clientOf(t, c)), []group.Listing{{
		Name: "g", State: "Stable", Protocol: input.Classic, ProtocolType: "consumer", Type: "classic", Assignor: "range",
		Members: 1, MembersKnown: true, Lag: group.Total{Sum: 6, Counted: 3},
	}})
}

func TestGroupThatChangedSinceItWasListed(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	c.PretendListed(
		kmsg.ListGroupsResponseGroup{Group: "g", GroupType: "consumer"},
		kmsg.ListGroupsResponseGroup{Group: "gone", GroupType: "classic", GroupState: "Empty"},
	)
	listings := surveyed(t, clientOf(t, c))
	equal(t, "g", fmt.Sprint(listings[0].Type, listings[0].Members, listings[0].Lag.Sum), "classic1 6")
	equal(t, "state of the other", listings[1].State, input.StateDead)
}

func TestFailingGroupSparesTheOthers(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	for name, fault := range map[string]kfake.Fault{
		"forbidden":  {Keys: []kmsg.Key{kmsg.DescribeGroups}, Err: kerr.GroupAuthorizationFailed},
		"loading":    {Keys: []kmsg.Key{kmsg.DescribeGroups}, Err: kerr.CoordinatorLoadInProgress},
		"no-commits": {Keys: []kmsg.Key{kmsg.OffsetFetch}, Err: kerr.GroupAuthorizationFailed},
	} {
		c.Commit(name, "t", 1)
		fault.Group, fault.Count = name, -1
		c.Fault(fault)
	}
	var got []string
	for _, l := range surveyed(t, clientOf(t, c)) {
		got = append(got, fmt.Sprintf("%s %t %d %s", l.Name, l.MembersKnown, l.Lag.Sum, l.Problem))
	}
	equal(t, "listings", got, []string{
		"forbidden false 0 not allowed: grant Describe on the group",
		"g true 6 ",
		"loading false 0 " + group.ProblemLoading,
		"no-commits true 0 not allowed: grant Describe on the group",
	})
}

func TestListWithABrokerDown(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 1, 10)
	var reachable []string
	for i := 10; i < 30; i++ {
		name := fmt.Sprint("g", i)
		if c.Commit(name, "t", 1); c.CoordinatorFor(name) != 2 {
			reachable = append(reachable, name)
		}
	}
	c.Ports[2].Stop()
	listings, err := clientOf(t, c).List()
	if err == nil || !strings.Contains(err.Error(), "1 of 3 brokers") {
		t.Errorf("error: %v", err)
	}
	var names []string
	for _, l := range listings {
		names = append(names, l.Name)
	}
	equal(t, "groups", names, reachable)
}

func TestClientCanBeShared(t *testing.T) {
	testwait.Parallel(t)
	client := clientOf(t, quietCluster(t))
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			equal(t, "lag", surveyed(t, client)[0].Lag, group.Total{Sum: 6, Counted: 3})
		})
	}
	users.Wait()
}
