package e2e

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// clusterWithGroups has those groups, each with a lag of 6 and no members.
func clusterWithGroups(t *testing.T, names ...string) *observetest.Cluster {
	c := observetest.Start(t, kfake.AllowAutoTopicCreation())
	c.Topic("t", 1, 10)
	for _, name := range names {
		c.Commit(name, "t", 4)
	}
	return c
}

func TestDescribeAndGroupsUsage(t *testing.T) {
	testwait.Parallel(t)
	for words, args := range map[string][]string{
		"name of a group":    {"describe"},
		"one group":          {"describe", "a", "--group", "b"},
		"choose one":         {"describe", "a", "--members", "--state"},
		"bootstrap":          {"describe", "a"},
		"absent.properties":  {"groups", "-F", "absent.properties"},
		"takes no arguments": {"groups", "a"},
	} {
		runPiped(t, args...).refused(t, 2, words)
	}
}

func TestDescribeSuggestsNearNames(t *testing.T) {
	testwait.Parallel(t)
	c := clusterWithGroups(t, "orders", "orders-retry", "billing")
	for typed, words := range map[string]string{
		"odrers": `did you mean "orders"?`, "ORDER": `did you mean "orders" or "orders-retry"?`, "shipping": "partiscope groups lists",
	} {
		runPiped(t, "describe", typed, "--json", "-b", c.Address()).refused(t, 1, `"`+typed+`" does not exist`, words)
	}
}

func TestDescribeAndGroupsWaitForTheCoordinator(t *testing.T) {
	testwait.Parallel(t)
	for name, fault := range map[string]kfake.Fault{
		"loading":         {Keys: []kmsg.Key{kmsg.DescribeGroups}, Err: kerr.CoordinatorLoadInProgress},
		"loading offsets": {Keys: []kmsg.Key{kmsg.OffsetFetch}, Err: kerr.CoordinatorLoadInProgress},
		"moved":           {Keys: []kmsg.Key{kmsg.DescribeGroups}, Err: kerr.NotCoordinator},
		"not yet elected": {Keys: []kmsg.Key{kmsg.FindCoordinator, kmsg.ListGroups}, Err: kerr.CoordinatorNotAvailable, TopLevel: true},
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := clusterWithGroups(t, "g")
			fault.Count = 3
			for command, want := range map[string]string{"describe g": "g t 0 4 10 6 - - -", "groups": "g Empty classic - 0 6"} {
				handle := c.Fault(fault)
				equal(t, command, askCluster(t, c.Address(), strings.Fields(command)...).tableLines()[1:], []string{want})
				equal(t, "refusals", handle.Hits(), 3)
			}
		})
	}
}

func TestDescribeGivesUpOnACoordinatorThatKeepsLoading(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := clusterWithGroups(t, "g")
	c.Fault(kfake.Fault{Group: "g", Err: kerr.CoordinatorLoadInProgress, Count: -1})
	runPiped(t, "describe", "g", "-b", c.Address()).refused(t, 1, "loading or moving")
}

func TestDescribeAndGroupsNameWhyTheyCannotConnect(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	for _, args := range [][]string{{"describe", "g"}, {"groups"}} {
		t.Run(args[0], func(t *testing.T) {
			testwait.Parallel(t)
			silent, locked, hidden := observetest.Start(t), observetest.Start(t, kfake.EnableSASL()), observetest.Start(t)
			silent.Ports[0].Mute.Store(true)
			runPiped(t, append(args, "-b", silent.Address())...).refused(t, 1, silent.Address(), "timed out")
			runPiped(t, append(args, "-b", locked.Address())...).refused(t, 1, "SASL")

			// The bootstrap broker names only a broker that is down.
			hidden.Ports[1].Stop()
			down := hidden.Ports[1].Addr().(*net.TCPAddr)
			host, port := down.IP.String(), int32(down.Port)
			observetest.Answer(hidden, func(*kmsg.MetadataRequest) kmsg.Response {
				return &kmsg.MetadataResponse{Brokers: []kmsg.MetadataResponseBroker{{Host: host, Port: port}}}
			})
			observetest.Answer(hidden, func(*kmsg.DescribeClusterRequest) kmsg.Response {
				return &kmsg.DescribeClusterResponse{Brokers: []kmsg.DescribeClusterResponseBroker{{Host: host, Port: port}}}
			})
			observetest.Answer(hidden, func(*kmsg.FindCoordinatorRequest) kmsg.Response {
				return &kmsg.FindCoordinatorResponse{Host: host, Port: port}
			})
			runPiped(t, append(args, "-b", hidden.Address())...).refused(t, 1, hidden.Address(), down.String(), "advertised.listeners")
		})
	}
}

func TestDescribeAndGroupsOnlyRead(t *testing.T) {
	testwait.Parallel(t)
	c := clusterWithGroups(t)
	c.Own("g", "deleted", 0)
	c.Client.Close()
	log := c.Record()
	equal(t, "table", askCluster(t, c.Address(), "describe", "g").tableLines()[1:], []string{"g deleted 0 - - - ID 127.0.0.1 kgo not found, or not allowed"})
	askCluster(t, c.Address(), "groups")
	runPiped(t, "describe", "missing", "-b", c.Address()).refused(t, 1, "does not exist")
	log.OnlyReads(t)
	if c.TopicInfo("deleted") != nil || c.GroupInfo("missing") != nil {
		t.Error("looking created something")
	}
}

func TestDescribeIntoAClosedPipe(t *testing.T) {
	testwait.Parallel(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	must(t, reader.Close())
	cmd := program(t, "describe", "g", "-b", clusterWithGroups(t, "g").Address())
	cmd.Stdout = writer
	must(t, cmd.Run())
}
