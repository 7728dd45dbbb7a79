package observe_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

var watching = observe.Config{Group: "g", Interval: 20 * time.Millisecond, OffsetsInterval: 50 * time.Millisecond, Watching: true}

func (f *feed) stable(want ...input.Position) {
	f.t.Helper()
	f.await(fmt.Sprint("stable offsets ", want), func(i input.Timed) bool {
		return input.Is[*input.Offsets](i) && slices.Equal(input.As[*input.Offsets](i).Stable, want)
	})
}

func stableRequests(log *observetest.Log) []observetest.Request {
	return slices.DeleteFunc(log.Of(kmsg.ListOffsets), func(r observetest.Request) bool {
		return r.Request.(*kmsg.ListOffsetsRequest).IsolationLevel == 0
	})
}

func TestOpenTransactionIsListedUntilItEndsOrIsPassed(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	for _, ending := range []string{"committed", "passed"} {
		t.Run(ending, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Topic("t", 2, 10)
			c.Commit("g", "t", 10, 3) // partition 1 stands too, with no transaction
			commit := c.OpenTransaction("t")
			c.Produce("t", 1, 4)
			log, f := c.Record(), watchWith(t, c, watching)
			held := input.Position{TopicPartition: input.TopicPartition{Topic: "t"}, Offset: 10}
			f.stable(held)
			for range 3 {
				equal(t, "the next reading's list", f.await("offsets", isOffsets).Input.(*input.Offsets).Stable, []input.Position{held})
			}
			if ending == "committed" {
				commit()
				f.stable()
			} else {
				c.Commit("g", "t", 12)
				passed := f.await("the commit", func(i input.Timed) bool {
					return input.Is[*input.Offsets](i) && input.As[*input.Offsets](i).Partitions[0].Committed.N == 12
				})
				equal(t, "the list", passed.Input.(*input.Offsets).Stable, nil)
			}
			if asked, most := len(stableRequests(log)), 2*int(f.Now()/(5*time.Second)); asked > most {
				t.Errorf("two leaders were asked %d times in %v", asked, f.Now())
			}
		})
	}
}

func TestOpenTransactionIsFoundWithNoCommitAndOnlyWhenWatching(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 1, 0)
	c.Own("g", "t", 0)
	c.OpenTransaction("t")
	equal(t, "in the playground", watch(t, c).await("offsets", isOffsets).Input.(*input.Offsets).Stable, nil)
	watchWith(t, c, watching).stable(input.Position{TopicPartition: input.TopicPartition{Topic: "t"}})
}

func TestBusyGroupIsNeitherAskedAboutNorListed(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 2, 10)
	c.Commit("g", "t", 0, 10)
	c.Topic("standing", 1, 10)
	c.Commit("g", "standing", 0)
	log, f := c.Record(), watchWith(t, c, watching)
	// The commit on t/0 moves, t/1 is caught up, and messages pour into standing/0.
	for next := int64(1); len(stableRequests(log)) == 0 && f.Now() < observetest.Patience; next++ {
		c.Produce("t", 1, 1)
		c.Commit("g", "t", next)
		c.Produce("standing", 1, 1)
	}
	f.skip()
	f.await("offsets", isOffsets)
	f.never("a transaction", func(i input.Timed) bool {
		return input.Is[*input.Offsets](i) && input.As[*input.Offsets](i).Stable != nil
	})
	requests := stableRequests(log)
	equal(t, "requests", len(requests), 1)
	for _, topic := range requests[0].Request.(*kmsg.ListOffsetsRequest).Topics {
		equal(t, "topic asked about", topic.Topic, "standing")
	}
}
