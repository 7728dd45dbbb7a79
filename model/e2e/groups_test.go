package e2e

import (
	"encoding/json"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestGroupsWithOneForbidden(t *testing.T) {
	t.Parallel()
	c := clusterWithGroups(t, "open", "secret")
	c.Own("open", "t", 0)
	c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeGroups, kmsg.ConsumerGroupDescribe}, Group: "secret", Err: kerr.GroupAuthorizationFailed, Count: -1})
	equal(t, "table", askCluster(t, c.Address(), "groups").tableLines(), []string{
		"GROUP STATE PROTOCOL ASSIGNOR MEMBERS LAG NOTE",
		"open Stable classic range 1 6",
		"secret Empty classic - - - not allowed: grant Describe on the group",
	})
	var listed any
	must(t, json.Unmarshal([]byte(askCluster(t, c.Address(), "groups", "--json").stdout), &listed))
	equal(t, "JSON", jsonFields(t, listed, "group", "state", "protocol", "members", "total_lag", "problem"), []string{
		"open Stable classic 1 6 null", "secret Empty classic null null not allowed: grant Describe on the group",
	})
	runPiped(t, "describe", "secret", "-b", c.Address()).refused(t, 1, "secret", "grant Describe")
}

func TestGroupsListedByEveryBrokerComeOnce(t *testing.T) {
	t.Parallel()
	c := clusterWithGroups(t, "g")
	c.PretendListed(kmsg.ListGroupsResponseGroup{Group: "g"})
	equal(t, "table", askCluster(t, c.Address(), "groups").tableLines()[1:], []string{"g Empty classic - 0 6"})
}

func TestGroupsOfAClusterThatHasNone(t *testing.T) {
	t.Parallel()
	c := clusterWithGroups(t)
	askCluster(t, c.Address(), "groups").remarks(t, "no groups")
	equal(t, "JSON", askCluster(t, c.Address(), "groups", "--json").stdout, "[]\n")
}

func TestGroupsPrintsAPartialListAndFails(t *testing.T) {
	t.Parallel()
	c := clusterWithGroups(t, "g")
	for c.CoordinatorFor("g") == 2 {
		c.RehashCoordinators()
	}
	c.Ports[2].Stop()
	r := runPiped(t, "groups", "-b", c.Address())
	equal(t, "exit code", r.code, 1)
	equal(t, "table", r.tableLines()[1:], []string{"g Empty classic - 0 6"})
	r.remarks(t, "incomplete: 1 of 3 brokers")
}
