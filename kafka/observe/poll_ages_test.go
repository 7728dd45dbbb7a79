package observe

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// flowing gives the topic t a record a second, from an hour ago to an hour from now.
func (s *simulation) flowing() *simLog {
	s.logs["t"] = new(simLog).write(time.Now().Add(-time.Hour), time.Second, 7200, 1)
	return s.logs["t"]
}

func (s *simulation) commit(name string, offset int64, partitions int32) {
	s.change(name, func(g *simGroup) { g.committed, g.partitions = offset, partitions })
}

func (f *feed) dates(name string) (records []input.RecordTime) {
	for _, ages := range fed[*input.Ages](f, 0) {
		if ages.Group == name {
			records = append(records, ages.Records...)
		}
	}
	return records
}

func TestLateWatchDatesEachStandingCommitOnce(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		s.flowing()
		s.commit("g0", 3000, 96)
		f := s.poll(oneWatched)
		between(t, "requests to three leaders", s.pass(2100 * time.Millisecond)["times"], 3, 3*20)
		equal(t, "dates", len(f.dates("g0")), 96)
		for _, r := range f.dates("g0") {
			between(t, r.Name(), r.Written, -601*time.Second, -599*time.Second)
		}
		equal(t, "later requests", s.pass(5 * time.Minute)["times"], 0)
		equal(t, "dates in the end", len(f.dates("g0")), 96)
	})
}

func TestOnlyAStandingCommitOnAnUnseenRecordIsSearchedFor(t *testing.T) {
	for name, test := range map[string]struct {
		behind int64
		dates  int
	}{"seen to arrive": {3, 0}, "from before the watch": {1000, 1}, "seen too long ago": {90, 1}} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 1, func(t *testing.T, s *simulation) {
				log := s.flowing()
				f := s.poll(oneWatched)
				s.pass(2 * time.Second)
				for range 24 {
					s.commit("g0", log.end(time.Now().UnixMilli())-test.behind, 1)
					equal(t, "requests while it commits", s.pass(5 * time.Second)["times"], 0)
				}
				before := len(f.dates("g0"))
				equal(t, "any request once it stands", s.pass(5 * time.Minute)["times"] > 0, test.dates > 0)
				equal(t, "dates", len(f.dates("g0"))-before, test.dates)
			})
		})
	}
}

func TestRecordThatArrivedUnwatchedIsSearchedFor(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		s.logs["t"] = new(simLog).write(time.Now().Add(-time.Hour), time.Second, 7, 1).write(time.Now().Add(30*time.Second), time.Second, 5, 1)
		f := s.poll(oneWatched)
		s.pass(5 * time.Second)
		s.brokers[0].down = true
		s.pass(time.Minute)
		s.brokers[0].down = false
		s.pass(10 * time.Second)
		equal(t, "dates", len(f.dates("g0")), 1)
		equal(t, "written", f.dates("g0")[0].Written.Round(time.Second), 30*time.Second)
	})
}

func TestPlaygroundNeverSearches(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		s.flowing()
		s.poll(playground)
		equal(t, "requests", s.pass(time.Minute)["times"], 0)
	})
}

func TestReplayedDataIsNotDated(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		s.flowing().restamp(0, 7200, by(-24*time.Hour))
		f := s.poll(oneWatched)
		s.pass(3 * time.Second)
		equal(t, "later requests", s.pass(time.Minute)["times"], 0)
		never(f, "ages", func(*input.Ages) bool { return true })
	})
}

func TestDatesAreWithdrawnWhenAnOldRecordArrives(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		s.logs["t"] = new(simLog).write(time.Now().Add(-570*time.Second), time.Minute, 20, 1).restamp(0, 20, by(-time.Hour))
		f := s.poll(oneWatched)
		s.pass(10 * time.Second)
		equal(t, "dates", len(f.dates("g0")), 1)
		s.pass(5 * time.Minute)
		equal(t, "what follows", fed[*input.Ages](f, 10*time.Second), []*input.Ages{{Group: "g0", Withdrawn: []string{"t"}}})
	})
}

func TestRefusedSearchIsRetriedRarelyAndInSilence(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		log := s.flowing()
		log.refuses = true
		f := s.poll(oneWatched)
		between(t, "requests in 10 minutes", s.pass(10 * time.Minute)["times"], 2, 12)
		f.neverTrouble()
		equal(t, "dates", len(f.dates("g0")), 0)
		log.refuses = false
		s.pass(longestSearchRetry)
		equal(t, "dates once it is allowed", len(f.dates("g0")), 1)
	})
}

func TestManyDeadGroupsKeepToTheBudgetAndTakeTurns(t *testing.T) {
	const groups, partitions = 200, 6
	simulate(t, groups, func(t *testing.T, s *simulation) {
		s.flowing()
		for i := range groups {
			s.change(fmt.Sprint("g", i), func(g *simGroup) {
				g.state, g.members, g.committed, g.partitions = input.StateEmpty, nil, int64(1+17*i), partitions
			})
		}
		f := s.poll(allWatched)
		f.setFocus("g199")
		between(t, "requests in 3 s", s.pass(3 * time.Second)["times"], 3, 3*(searchBurst+4))
		equal(t, "dates of the group in focus", len(f.dates("g199")), partitions)
		between(t, "requests in the next 3 minutes", s.pass(3 * time.Minute)["times"], 3, 3*181)
		var counts []int
		for i := range groups {
			counts = append(counts, len(f.dates(fmt.Sprint("g", i))))
		}
		if slices.Min(counts) == 0 || slices.Min(counts) == partitions {
			t.Errorf("want a date for each group before all have theirs, got %v", counts)
		}
	})
}

func TestCommitIsDatedThroughSockets(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 3, 0)
	began := time.Now()
	for i := range 3 * 60 {
		record := &kgo.Record{Topic: "t", Partition: int32(i % 3), Timestamp: began.Add(time.Duration(i/3-60) * time.Minute)}
		observetest.Must(t, c.Client.ProduceSync(t.Context(), record).FirstErr())
	}
	c.Commit("g", "t", 0, 30, 60)
	c.Client.Close()
	log := c.Record()
	f := watchWith(t, c, Config{Group: "g", watching: true})
	observetest.Eventually(t, "two dates", func() bool { return len(f.dates("g")) == 2 })
	for _, r := range f.dates("g") {
		equal(t, r.Name(), f.began.Add(r.Written).Sub(began).Round(time.Minute), time.Duration(r.Offset-60)*time.Minute)
	}
	log.OnlyReads(t)
}
