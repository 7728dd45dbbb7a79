package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// askCluster runs a one-shot command that must succeed.
func askCluster(t *testing.T, address string, args ...string) result {
	t.Helper()
	r := runPiped(t, append(args, "-b", address)...)
	if r.code != 0 {
		t.Fatalf("%v: exit code %d: %s", args, r.code, r.stderr)
	}
	return r
}

var (
	madeUpID   = regexp.MustCompile(`kgo-[0-9a-f-]+`)
	clientPort = regexp.MustCompile(`127\.0\.0\.1:\d+`)
)

// steadied takes out what differs from run to run: ports, and the id of a member
// made by Join, which becomes ID.
func steadied(text string) string {
	return madeUpID.ReplaceAllString(clientPort.ReplaceAllString(text, "127.0.0.1"), "ID")
}

// tableLines returns the lines of stdout steadied, with single spaces.
func (r result) tableLines() (lines []string) {
	for line := range strings.Lines(r.stdout) {
		lines = append(lines, steadied(strings.Join(strings.Fields(line), " ")))
	}
	return lines
}

func (r result) remarks(t *testing.T, words string) {
	t.Helper()
	if !strings.Contains(r.stderr, words) {
		t.Errorf("stderr %q does not mention %q", r.stderr, words)
	}
}

// jsonFields picks values out of each object in a JSON array, a line an object.
func jsonFields(t *testing.T, array any, keys ...string) (lines []string) {
	t.Helper()
	for _, object := range array.([]any) {
		var values []string
		for _, key := range keys {
			value, present := object.(map[string]any)[key]
			if !present {
				t.Fatalf("no %s in %v", key, object)
			}
			text, _ := json.Marshal(value)
			values = append(values, steadied(strings.Trim(string(text), `"`)))
		}
		lines = append(lines, strings.Join(values, " "))
	}
	return lines
}

func describeJSON(t *testing.T, address, name string) (described map[string]any) {
	t.Helper()
	r := askCluster(t, address, "describe", name, "--json")
	equal(t, "stderr", r.stderr, "")
	must(t, json.Unmarshal([]byte(r.stdout), &described))
	return described
}

func topFields(t *testing.T, object map[string]any, keys ...string) string {
	t.Helper()
	return jsonFields(t, []any{object}, keys...)[0]
}

const offsetsHeadings = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID"

func TestDescribeOddOffsets(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 4, 10)
	c.Topic("old", 1, 2)
	c.Topic("txn", 1, 0)
	c.Transact("txn")
	must(t, c.DeleteRecords("t", 2, 6))
	c.Commit("g", "t", observetest.None, 25, 1)
	c.Commit("g", "old", 0)
	c.Commit("g", "txn", 1)
	c.Join("g", "consumer", observetest.Newer(observetest.Subscription("t", "txn")), observetest.Newer(observetest.Assignment("t", 0, 1, 2)))

	r := askCluster(t, c.Address(), "describe", "g")
	equal(t, "table", r.tableLines(), []string{
		offsetsHeadings + " NOTE",
		"g old 0 0 2 2 - - - not subscribed",
		"g t 0 - 10 - ID 127.0.0.1 kgo 10 records, none committed",
		"g t 1 25 10 -15 ID 127.0.0.1 kgo commit is ahead of the log",
		"g t 2 1 10 9 ID 127.0.0.1 kgo 5 already deleted",
		"g t 3 - 10 - - - - 10 records, none committed",
		"g txn 0 1 2 1 - - -",
	})
	equal(t, "summary", r.stderr, "g: Stable, classic, 1 member, total lag 12 (partial: 2 of 6 partitions unknown), 20 records on 2 partitions with no commit\n")
	equal(t, "in Kafka's words", askCluster(t, c.Address(), "describe", "--describe", "--offsets", "--group", "g"), r)

	described := describeJSON(t, c.Address(), "g")
	equal(t, "group", topFields(t, described, "group", "state", "protocol", "assignor", "epoch", "total_lag", "total_lag_partial"), "g Stable classic range null 12 true")
	equal(t, "members", jsonFields(t, described["members"], "id", "client_id", "host", "instance_id", "topics"), []string{`ID kgo 127.0.0.1 null ["t","txn"]`})
	equal(t, "partitions", jsonFields(t, described["partitions"], "topic", "partition", "owner", "committed", "start", "end", "lag", "note"), []string{
		"old 0 null 0 0 2 2 not subscribed",
		"t 0 ID null 0 10 null 10 records, none committed",
		"t 1 ID 25 0 10 -15 commit is ahead of the log",
		"t 2 ID 1 6 10 9 5 already deleted",
		"t 3 null null 0 10 null 10 records, none committed",
		"txn 0 null 1 0 2 1 null",
	})
	equal(t, "groups", askCluster(t, c.Address(), "groups").tableLines()[1:], []string{
		"g Stable classic range 1 12 lag of 2 of 6 partitions unknown; 20 records on 2 partitions with no commit",
	})
}

func TestDescribeNamesTheIdleMember(t *testing.T) {
	testwait.Parallel(t)
	for protocol, options := range map[string][]kgo.Opt{"classic": nil, "consumer": {kgo.ServerSideBalancer()}} {
		t.Run(protocol, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Topic("t", 3, 0)
			for i := range 4 {
				c.Consume("g", fmt.Sprint("c", i), []string{"t"}, options...)
			}
			described := awaitQuiet(t, c.Address(), "g", 4)
			equal(t, "group", topFields(t, described, "protocol", "total_lag"), protocol+" null")
			idle := slices.Index(jsonFields(t, described["members"], "idle"), "true")
			for _, form := range []string{"--offsets", "--members"} {
				r := askCluster(t, c.Address(), "describe", "g", form)
				lines := r.tableLines()
				equal(t, "lines", len(lines), 5)
				lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasSuffix(line, " subscribes to t; idle") })
				if len(lines) != 1 || !strings.Contains(lines[0], fmt.Sprintf(" c%d ", idle)) {
					t.Errorf("c%d alone is idle, but:\n%s", idle, r.stdout)
				}
				r.remarks(t, "4 members (1 idle)")
			}
			if protocol == "consumer" {
				epoch := topFields(t, described, "assignment_epoch")
				equal(t, "epochs", jsonFields(t, described["members"], "epoch"), slices.Repeat([]string{epoch}, 4))
				equal(t, "targets", jsonFields(t, described["partitions"], "target"), jsonFields(t, described["partitions"], "owner"))
				equal(t, "groups", askCluster(t, c.Address(), "groups").tableLines()[1:], []string{"g Stable consumer range 4 - lag of 3 of 3 partitions unknown"})
			}
		})
	}
}

// awaitQuiet waits until the group is Stable with that many members.
func awaitQuiet(t *testing.T, address, name string, members int) (described map[string]any) {
	t.Helper()
	observetest.Eventually(t, name+" to settle", func() bool {
		r := runPiped(t, "describe", name, "--json", "-b", address)
		return json.Unmarshal([]byte(r.stdout), &described) == nil && described["state"] == "Stable" && len(described["members"].([]any)) == members
	})
	return described
}

func TestDescribeWithoutMembers(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 1, 10)
	c.Commit("g", "t", 4)
	r := askCluster(t, c.Address(), "describe", "g")
	equal(t, "table", r.tableLines(), []string{offsetsHeadings, "g t 0 4 10 6 - - -"})
	r.remarks(t, "assign themselves partitions")
	equal(t, "JSON", topFields(t, describeJSON(t, c.Address(), "g"), "state", "assignor", "members", "total_lag", "total_lag_partial"), "Empty null [] 6 false")
}

func TestDescribeMembersWithoutPartitions(t *testing.T) {
	testwait.Parallel(t)
	bytes := observetest.Assignment("t", 0)
	for name, test := range map[string]struct {
		start        func(*observetest.Cluster)
		json, listed string
		cells        string
	}{
		"empty bytes": {func(c *observetest.Cluster) { c.Join("g", "consumer", nil, nil) }, "classic classic consumer", "classic range", "kgo 0 idle"},
		"connect":     {func(c *observetest.Cluster) { c.Join("g", "connect", bytes, bytes) }, "classic classic connect", "classic/connect range", "kgo -"},
		"sr":          {func(c *observetest.Cluster) { c.Join("g", "sr", bytes, bytes) }, "classic classic sr", "classic/sr range", "kgo -"},
		"streams":     {func(c *observetest.Cluster) { c.PretendStreams("g") }, "null streams streams", "streams -", "app -"},
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Topic("t", 1, 0)
			test.start(c)
			equal(t, "JSON", topFields(t, awaitQuiet(t, c.Address(), "g", 1), "protocol", "type", "protocol_type", "partitions"), test.json+" []")
			if lines := askCluster(t, c.Address(), "describe", "g", "--members").tableLines(); len(lines) != 2 || !strings.HasSuffix(lines[1], test.cells) {
				t.Errorf("want one member ending in %q: %q", test.cells, lines)
			}
			equal(t, "groups", askCluster(t, c.Address(), "groups").tableLines()[1:], []string{"g Stable " + test.listed + " 1 -"})
		})
	}
}

func TestDescribeShowsNoOwnerDuringAClassicRebalance(t *testing.T) {
	testwait.Parallel(t)
	for name, assignment := range map[string][]byte{"stale": observetest.Assignment("t", 0), "blank": nil} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Topic("t", 1, 10)
			c.Commit("g", "t", 4)
			c.Pretend(kmsg.DescribeGroupsResponseGroup{Group: "g", State: "PreparingRebalance", ProtocolType: "consumer", Members: []kmsg.DescribeGroupsResponseGroupMember{
				{MemberID: "m", ClientID: "c", ClientHost: "h", MemberAssignment: assignment},
			}})
			r := askCluster(t, c.Address(), "describe", "g")
			equal(t, "table", r.tableLines()[1:], []string{"g t 0 4 10 6 - - -", "g - - - - - m h c"})
			r.remarks(t, "rebalancing")
			equal(t, "members", askCluster(t, c.Address(), "describe", "g", "--members", "--verbose").tableLines()[1:], []string{"g m h c - - - - -"})
			described := describeJSON(t, c.Address(), "g")
			equal(t, "owners known", topFields(t, described, "owners_known"), "false")
			equal(t, "owner", jsonFields(t, described["partitions"], "owner", "note"), []string{"null null"})
			equal(t, "idle", jsonFields(t, described["members"], "idle"), []string{"null"})
		})
	}
}

func TestDescribeWithOneBadPartition(t *testing.T) {
	testwait.Parallel(t)
	for note, spoil := range map[string]func(*observetest.Cluster){
		"no leader":            func(c *observetest.Cluster) { c.PretendLeaderless("t", 1) },
		"leader not answering": func(c *observetest.Cluster) { c.HangLogs(1, func() bool { return true }) },
		"end offset unavailable": func(c *observetest.Cluster) {
			c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: "t", Partitions: []int32{1}, Err: kerr.KafkaStorageError, Count: -1})
		},
	} {
		t.Run(note, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Topic("t", 3, 10)
			c.Commit("g", "t", 7, 8, 9)
			spoil(c)
			r := askCluster(t, c.Address(), "describe", "g")
			equal(t, "table", r.tableLines()[1:], []string{"g t 0 7 10 3 - - -", "g t 1 8 - - - - - " + note, "g t 2 9 10 1 - - -"})
			r.remarks(t, "total lag 4 (partial")
		})
	}
}

func TestDescribeAndGroupsPrintHostileTextHarmlessly(t *testing.T) {
	testwait.Parallel(t)
	const name = "z\x1b[5m\r\n\u009b\u202e世界"
	c := observetest.Start(t)
	c.Topic("t", 1, 0)
	c.Consume(name, name, []string{"t"}, kgo.InstanceID(name))
	equal(t, "the name in JSON", awaitQuiet(t, c.Address(), name, 1)["group"], any(name))
	for _, args := range [][]string{
		{"describe", name}, {"describe", name, "--members", "-v"}, {"describe", name, "--state"}, {"describe", name, "--json"},
		{"describe", name + "x"}, {"groups"}, {"groups", "--json"},
	} {
		r := runPiped(t, append(args, "-b", c.Address())...)
		if out := r.stdout + r.stderr; strings.ContainsAny(out, "\x1b\r\u009b\u202e") || strings.Count(r.stdout, "\n") > 2 || !strings.Contains(out, "世界") {
			t.Errorf("%q printed %q", args, out)
		}
	}
}
