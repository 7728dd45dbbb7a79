package observe_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestMain(m *testing.M) {
	testwait.MainWithoutLeaks(m)
}

// feed is an Observer of the group g, and all that it has fed.
type feed struct {
	*observe.Observer
	t     *testing.T
	began time.Time
	// slept moves the clock forward, as a machine's sleep does.
	slept atomic.Int64
	// next is the first input that await will look at.
	next int

	mu     sync.Mutex
	inputs []input.Timed
}

func watch(t *testing.T, c *observetest.Cluster, topics ...string) *feed {
	return watchWith(t, c, observe.Config{Group: "g", Topics: topics, Interval: 20 * time.Millisecond, OffsetsInterval: 50 * time.Millisecond})
}

func watchWith(t *testing.T, c *observetest.Cluster, config observe.Config) *feed {
	f := &feed{t: t, began: time.Now()}
	f.Observer = observe.Start(c.Settings(), config, f)
	t.Cleanup(f.Stop)
	return f
}

func (f *feed) Now() time.Duration { return time.Since(f.began) + time.Duration(f.slept.Load()) }

func (f *feed) Feed(in input.Input) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inputs = append(f.inputs, input.Timed{At: f.Now(), Input: in})
}

func (f *feed) all() []input.Timed {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clip(f.inputs)
}

// await returns the next input that is wanted.
func (f *feed) await(what string, want func(input.Timed) bool) (found input.Timed) {
	f.t.Helper()
	var last string
	defer func() {
		if f.t.Failed() {
			f.t.Log("last seen:", last)
		}
	}()
	observetest.Eventually(f.t, what, func() bool {
		for _, found = range f.all()[f.next:] {
			if f.next++; want(found) {
				return true
			}
			last = fmt.Sprintf("%+v", found.Input)
		}
		return false
	})
	return found
}

// skip makes await look only at what comes from now on.
func (f *feed) skip() { f.next = len(f.all()) }

func (f *feed) poll(state string, members int) *input.Poll {
	f.t.Helper()
	return f.await(fmt.Sprint(state, " with ", members), func(i input.Timed) bool {
		return input.Is[*input.Poll](i) && input.As[*input.Poll](i).State == state && len(input.As[*input.Poll](i).Members) == members
	}).Input.(*input.Poll)
}

// offsets waits for rows such as "t/0 7 0..10": committed, start and end.
func (f *feed) offsets(rows ...string) {
	f.t.Helper()
	f.await(strings.Join(rows, ", "), func(i input.Timed) bool {
		return input.Is[*input.Offsets](i) && slices.Equal(spell(input.As[*input.Offsets](i)), rows)
	})
}

func (f *feed) trouble(offsets bool, words string) {
	f.t.Helper()
	f.await("trouble with "+words, func(i input.Timed) bool {
		return input.Is[*input.Trouble](i) && input.As[*input.Trouble](i).Offsets == offsets && strings.Contains(input.As[*input.Trouble](i).Text, words)
	})
}

func (f *feed) never(what string, bad func(input.Timed) bool) {
	f.t.Helper()
	if i := slices.IndexFunc(f.all(), bad); i >= 0 {
		f.t.Errorf("fed %s: %+v", what, f.all()[i].Input)
	}
}

func (f *feed) neverEmpty() {
	f.t.Helper()
	f.never("an empty group", func(i input.Timed) bool {
		return input.Is[*input.Poll](i) && len(input.As[*input.Poll](i).Members) == 0 || input.Is[*input.Offsets](i) && len(input.As[*input.Offsets](i).Partitions) == 0
	})
}

func isOffsets(i input.Timed) bool { return input.Is[*input.Offsets](i) }

func isTrouble(i input.Timed) bool { return input.Is[*input.Trouble](i) }

func spell(offsets *input.Offsets) (rows []string) {
	show := func(o input.Offset) string {
		if !o.Known {
			return "-"
		}
		return fmt.Sprint(o.N)
	}
	for _, p := range offsets.Partitions {
		rows = append(rows, strings.TrimSpace(fmt.Sprintf("%s/%d %s %s..%s %s", p.Topic, p.Partition, show(p.Committed), show(p.Start), show(p.End), p.Problem)))
	}
	return rows
}

// healthy is the rows of a quietCluster.
var healthy = []string{"t/0 7 0..10", "t/1 8 0..10", "t/2 9 0..10"}

// quietCluster has the group g, whose one member owns a partition on each broker.
func quietCluster(t *testing.T) *observetest.Cluster {
	c := observetest.Start(t)
	settle(c)
	return c
}

func settle(c *observetest.Cluster) {
	c.Topic("t", 3, 10)
	c.Commit("g", "t", 7, 8, 9)
	c.Own("g", "t", 0, 1, 2)
}

func clientOf(t *testing.T, c *observetest.Cluster) *observe.Client {
	client := observe.NewClient(t.Context(), c.Settings())
	t.Cleanup(client.Close)
	return client
}

// surveyed is what "partiscope groups" lists.
func surveyed(t *testing.T, client *observe.Client) (listings []group.Listing) {
	t.Helper()
	survey, err := client.Survey(nil)
	observetest.Must(t, err)
	for _, g := range survey.Groups {
		listings = append(listings, g.Listing)
	}
	return listings
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
