package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/embedded"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func classicMember(id string, subscription, assignment []byte) kmsg.DescribeGroupsResponseGroupMember {
	return kmsg.DescribeGroupsResponseGroupMember{
		MemberID: id, ClientID: id, ClientHost: "h", ProtocolMetadata: subscription, MemberAssignment: assignment,
	}
}

func pretendStable(c *observetest.Cluster, members ...kmsg.DescribeGroupsResponseGroupMember) {
	c.Pretend(kmsg.DescribeGroupsResponseGroup{Group: "g", State: "Stable", ProtocolType: "consumer", Protocol: "custom", Members: members})
}

func TestDescribeShowsEveryHolder(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 4, 10)
	c.Commit("g", "t", 7, 8, 9, 10)
	wants := observetest.Subscription("t")
	pretendStable(c,
		classicMember("a", wants, observetest.Assignment("t", 0, 1)),
		classicMember("b", wants, observetest.Assignment("t", 0, 2)),
		classicMember("c", wants, observetest.Assignment("t", 0)))
	r := askCluster(t, c.Address(), "describe", "g")
	equal(t, "table", r.tableLines()[1:], []string{
		"g t 0 7 10 3 a h a held by 3 members", "g t 0 7 10 3 b h b held by 3 members", "g t 0 7 10 3 c h c held by 3 members",
		"g t 1 8 10 2 a h a", "g t 2 9 10 1 b h b", "g t 3 10 10 0 - - -",
	})
	r.remarks(t, "total lag 6\n")
	r.remarks(t, "1 partition to several members")
	askCluster(t, c.Address(), "describe", "g", "--members").remarks(t, "1 partition to several members")
	equal(t, "JSON", jsonFields(t, describeJSON(t, c.Address(), "g")["partitions"], "owner", "holders", "note"), []string{
		`c ["a","b","c"] held by 3 members`, `a ["a"] null`, `b ["b"] null`, `null [] null`,
	})
}

func TestDescribeNotesWhatAMemberHoldsWithoutSubscribing(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("invoices", 2, 0)
	c.Topic("mails", 1, 0)
	pretendStable(c,
		classicMember("biller", observetest.Subscription("invoices"), observetest.Assignment("invoices", 0)),
		classicMember("mailer", observetest.Subscription("mails"), observetest.Assignment("invoices", 1)),
		classicMember("opaque", []byte("?"), observetest.Assignment("mails", 0)),
		classicMember("typo", observetest.Subscription("mials", "invoices"), nil))
	const ofPartition, ofMember = "held by a member that did not subscribe to it", "subscribes to mails; holds invoices:1 without subscribing"
	const ofIdle = "subscribes to invoices, mials (not found, or not allowed); idle"
	r := askCluster(t, c.Address(), "describe", "g")
	equal(t, "table", r.tableLines()[1:], []string{
		"g invoices 0 - 0 - biller h biller", "g invoices 1 - 0 - mailer h mailer " + ofPartition,
		"g mails 0 - 0 - opaque h opaque", "g - - - - - typo h typo " + ofIdle,
	})
	r.remarks(t, "share this group.id")
	equal(t, "members", askCluster(t, c.Address(), "describe", "g", "--members").tableLines()[2], "g mailer h mailer 1 "+ofMember)
	described := describeJSON(t, c.Address(), "g")
	equal(t, "partitions", jsonFields(t, described["partitions"], "note"), []string{"null", ofPartition, "null"})
	equal(t, "members", jsonFields(t, described["members"], "note"), []string{"null", ofMember, "null", ofIdle})
}

// kfake leaves patterns out of its descriptions, so this one is made up.
func TestDescribeShowsPatterns(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("logs-a", 1, 0)
	idle := kmsg.ConsumerGroupDescribeResponseGroupMember{MemberID: "b", MemberType: 1, SubscribedTopicRegex: new("logs-.*")}
	owner := idle
	owner.MemberID, owner.Assignment.TopicPartitions = "a", []kmsg.AssignmentTopicPartition{{Topic: "logs-a", Partitions: []int32{0}}}
	observetest.Answer(c, func(*kmsg.ConsumerGroupDescribeRequest) kmsg.Response {
		return &kmsg.ConsumerGroupDescribeResponse{Groups: []kmsg.ConsumerGroupDescribeResponseGroup{{
			Group: "g", State: "Stable", Members: []kmsg.ConsumerGroupDescribeResponseGroupMember{owner, idle},
		}}}
	})
	showsPattern(t, c.Address(), "g", "logs-.*")
}

func TestKafkaDescribeShowsPatterns(t *testing.T) {
	testwait.Parallel(t)
	w, address, modern := kafkaWriter(t)
	if !modern {
		t.Skip("needs KIP-848")
	}
	name := kafkaTopic(t, w, 1)
	owner, idle := w.SubscribeMatching(name, "a", name+".*"), w.SubscribeMatching(name, "b", name+".*")
	observetest.Eventually(t, "an owner", func() bool {
		owner()
		return slices.Equal(jsonFields(t, describeJSON(t, address, name)["partitions"], "owner"), []string{"a"})
	})
	idle()
	showsPattern(t, address, name, name+".*")
}

// showsPattern checks a group whose two members' pattern matches one partition.
func showsPattern(t *testing.T, address, name, pattern string) {
	want := fmt.Sprintf("consumer %s subscribes to the pattern %[1]s", pattern)
	equal(t, "members", jsonFields(t, describeJSON(t, address, name)["members"], "protocol", "pattern", "note"), []string{want, want + "; idle"})
	r := askCluster(t, address, "describe", name)
	r.remarks(t, "2 members: the pattern "+pattern)
	equal(t, "called misassigned", strings.Contains(r.stdout+r.stderr, "not subscribe"), false)
}

func TestRecordsWithNoCommitAreNeverNothingWaiting(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 4, 10)
	c.Topic("new", 2, 0)
	must(t, c.DeleteRecords("t", 3, 4))
	c.Commit("behind", "t", 10)
	c.Commit("idle", "new", 0)
	r := askCluster(t, c.Address(), "describe", "behind")
	equal(t, "table", r.tableLines()[1:], []string{
		"behind t 0 10 10 0 - - -", "behind t 1 - 10 - - - - 10 records, none committed",
		"behind t 2 - 10 - - - - 10 records, none committed", "behind t 3 - 10 - - - - 6 records, none committed",
	})
	r.remarks(t, "total lag unknown, 26 records on 3 partitions with no commit")
	equal(t, "JSON", topFields(t, describeJSON(t, c.Address(), "behind"), "total_lag", "uncommitted_records"), "null 26")
	equal(t, "groups", askCluster(t, c.Address(), "groups").tableLines()[1:], []string{
		"behind Empty classic - 0 - lag of 3 of 4 partitions unknown; 26 records on 3 partitions with no commit",
		"idle Empty classic - 0 0 lag of 1 of 2 partitions unknown",
	})
	var listed any
	must(t, json.Unmarshal([]byte(askCluster(t, c.Address(), "groups", "--json").stdout), &listed))
	equal(t, "groups JSON", jsonFields(t, listed, "total_lag", "uncommitted_records", "problem"), []string{"null 26 null", "0 0 null"})
}

func TestDescribeAndGroupsAskAMovedLeaderAgain(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 2, 10)
	c.Commit("g", "t", 4, 4)
	for command, want := range map[string]string{"describe g": "g t 1 4 10 6 - - -", "groups": "g Empty classic - 0 12"} {
		// The first two rounds fail, each of a request for the end and one for the start.
		fault := c.Fault(kfake.Fault{
			Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: "t", Partitions: []int32{1}, Err: kerr.NotLeaderForPartition, Count: 4,
		})
		lines := askCluster(t, c.Address(), strings.Fields(command)...).tableLines()
		equal(t, command, lines[len(lines)-1], want)
		equal(t, "refusals", fault.Hits(), 4)
	}
}

func TestDescribeExplainsAPatternThatMatchesNoWholeName(t *testing.T) {
	testwait.Parallel(t)
	broker, err := embedded.Start("127.0.0.1:0", kfake.SeedTopics(1, "orders-eu"))
	must(t, err)
	t.Cleanup(broker.Close)
	c := observetest.NewWriter(t, broker.Address())
	for pattern, explained := range map[string]bool{"^orders": true, "^orders.*": false} {
		heartbeat := c.SubscribeMatching(pattern, "m", pattern)
		var summary string
		observetest.Eventually(t, "the group to settle", func() bool {
			heartbeat()
			summary = askCluster(t, broker.Address(), "describe", pattern).stderr
			return strings.Contains(summary, "Stable")
		})
		if !strings.Contains(summary, "the pattern "+pattern+"\n") || strings.Contains(summary, "whole name") != explained {
			t.Errorf("got %s", summary)
		}
	}
}
