package observe_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// serviceCluster calls the group g Dead, and has its commits.
func serviceCluster(t *testing.T) *observetest.Cluster {
	c := observetest.Start(t)
	c.Topic("t", 3, 10)
	c.Commit("g", "t", 7, 8, 9)
	c.CallGroupsDead(func() bool { return true })
	return c
}

func TestDeadGroupWithCommitsIsEmptyAtOneLook(t *testing.T) {
	testwait.Parallel(t)
	c := serviceCluster(t)
	for _, withOffsets := range []bool{false, true} {
		for name, state := range map[string]string{"g": input.StateEmpty, "mistyped": input.StateDead} {
			described, err := clientOf(t, c).Inspect(name, withOffsets)
			observetest.Must(t, err)
			equal(t, "state of "+name, described.State, state)
			if withOffsets && name == "g" {
				equal(t, "lag", described.Lag, group.Total{Sum: 6, Counted: 3})
			}
		}
	}
	survey, err := clientOf(t, c).Survey(nil)
	observetest.Must(t, err)
	equal(t, "listed state", survey.Groups[0].State, input.StateEmpty)
	equal(t, "listed lag", survey.Groups[0].Lag, group.Total{Sum: 6, Counted: 3})
}

func TestDeadGroupWithCommitsIsWatchedAsEmptyUntilItIsDeleted(t *testing.T) {
	testwait.Parallel(t)
	c := serviceCluster(t)
	alone, many := watch(t, c), watchMany(t, c, observe.Choice{Names: []string{"g", "mistyped"}})
	equal(t, "first state", alone.await("a poll", func(i input.Timed) bool { return input.Is[*input.Poll](i) }).Input.(*input.Poll).State, input.StateEmpty)
	alone.offsets(healthy...)
	many.until("its lag", []string{"g"}, func(g *group.Group) bool { return g.State == input.StateEmpty && lagOf(6)(g) })
	many.until("no such group", []string{"mistyped"}, func(g *group.Group) bool { return g.State == input.StateDead })

	_, err := (&kmsg.DeleteGroupsRequest{Groups: []string{"g"}}).RequestWith(t.Context(), c.Client)
	observetest.Must(t, err)
	alone.poll(input.StateDead, 0)
	many.until("its deletion", []string{"g"}, func(g *group.Group) bool { return g.State == input.StateDead })
}
