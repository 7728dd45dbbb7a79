package observe

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"
)

// simLog is a partition's log, with the records that have yet to arrive.
type simLog struct {
	records []simRecord
	refuses bool
}

type simRecord struct {
	stamp
	arrives int64
}

// write adds batches of records, one batch every so often, stamped as they arrive.
func (l *simLog) write(from time.Time, every time.Duration, batches, size int) *simLog {
	for i := range batches * size {
		at := from.Add(time.Duration(i/size) * every).UnixMilli()
		l.records = append(l.records, simRecord{stamp{int64(len(l.records)), at}, at})
	}
	return l
}

// restamp shifts the timestamps of the records from one offset up to another.
func (l *simLog) restamp(from, to int, by func() time.Duration) *simLog {
	for i := range l.records[from:to] {
		l.records[from+i].millis += by().Milliseconds()
	}
	return l
}

func by(d time.Duration) func() time.Duration { return func() time.Duration { return d } }

func (l *simLog) remove(from, to int) *simLog {
	l.records = slices.Delete(l.records, from, to)
	return l
}

func (l *simLog) arrived(now int64) []simRecord {
	return l.records[:sort.Search(len(l.records), func(i int) bool { return l.records[i].arrives > now })]
}

func (l *simLog) end(now int64) int64 {
	if records := l.arrived(now); len(records) > 0 {
		return records[len(records)-1].offset + 1
	}
	return 0
}

func (l *simLog) firstFrom(millis, now int64) stamp {
	for _, r := range l.arrived(now) {
		if r.millis >= millis {
			return r.stamp
		}
	}
	return stamp{-1, -1}
}

var searchTime = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// search dates an offset at searchTime, and returns the times that it looked up.
func (l *simLog) search(start, offset int64) (d dating, asked []int64) {
	now := searchTime.UnixMilli()
	x := &timeIndex{start: start, end: stamp{l.end(now), now}, answers: map[int64]stamp{}}
	for d = x.date(offset); !d.done; d = x.date(offset) {
		x.add(d.next, l.firstFrom(d.next, now))
		asked = append(asked, d.next)
	}
	return d, asked
}

func logFrom(ago, every time.Duration, batches, size int) *simLog {
	return new(simLog).write(searchTime.Add(-ago), every, batches, size)
}

func TestEveryOffsetOfAnOrderlyLogIsDated(t *testing.T) {
	const day = 24 * time.Hour
	random := rand.New(rand.NewPCG(1, 0))
	jitter := func() time.Duration { return -time.Duration(random.IntN(20)) * time.Millisecond }
	for name, log := range map[string]*simLog{
		"steady":                logFrom(time.Hour, 100*time.Millisecond, 36_000, 1),
		"quiet":                 logFrom(60*day, time.Hour, 1440, 1),
		"busy":                  logFrom(10*time.Second, time.Millisecond, 10_000, 5),
		"several producers":     logFrom(time.Minute, time.Millisecond, 60_000, 1).restamp(0, 60_000, jitter),
		"batches":               logFrom(time.Hour, 10*time.Second, 360, 50),
		"ended last month":      logFrom(30*day, 10*time.Millisecond, 20_000, 1),
		"one burst":             logFrom(5*time.Minute, time.Millisecond, 4, 300),
		"one batch":             logFrom(30*day, 0, 1, 100),
		"two bursts":            logFrom(time.Hour, 50*time.Minute, 2, 200),
		"one late record in it": logFrom(time.Hour, 500*time.Millisecond, 7200, 1).restamp(3600, 3601, by(-day)),
	} {
		most := 0
		for i := 0; i < len(log.records); i += 1 + len(log.records)/97 {
			want := log.records[i].arrives
			d, asked := log.search(0, int64(i))
			if slack := max(leastPrecision, (searchTime.UnixMilli()-want)/precisionShare); !d.inOrder || max(d.written-want, want-d.written) > slack {
				t.Fatalf("%s, offset %d: got %+v, want %d", name, i, d, want)
			}
			most = max(most, len(asked))
		}
		between(t, name+": lookups", most, 2, searchBurst)
	}
}

func TestDisorderGivesNoDate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	shuffle := func() time.Duration { return -time.Duration(random.IntN(86_400)) * time.Second }
	steady := func() *simLog { return logFrom(time.Hour, time.Second, 3600, 1) }
	for name, log := range map[string]*simLog{
		"a record from the future":     steady().restamp(100, 101, by(24*time.Hour)),
		"a fast clock":                 steady().restamp(0, 3600, by(time.Minute)),
		"a record that was once ahead": steady().restamp(1500, 1501, by(20*time.Minute)),
		"a replay since":               steady().restamp(1500, 3600, by(-48*time.Hour)),
		"a replay in the middle":       steady().restamp(1500, 2500, by(-48*time.Hour)),
		"random timestamps":            steady().restamp(0, 3600, shuffle),
		"no timestamps":                steady().restamp(0, 3600, by(-100*365*24*time.Hour)),
		"compacted around it":          steady().remove(1, 3000),
	} {
		if d, _ := log.search(0, 2000); d.inOrder {
			t.Errorf("%s: dated %v ago", name, searchTime.Sub(time.UnixMilli(d.written)))
		}
	}
}

func TestDeletedCommitIsDatedByTheFirstRecordLeft(t *testing.T) {
	log := logFrom(time.Hour, time.Second, 3600, 1).remove(0, 3000)
	for name, start := range map[string]int64{"by retention": 3000, "by compaction": 0} {
		d, _ := log.search(start, 2000)
		equal(t, name, d, dating{done: true, written: log.records[0].millis, inOrder: true})
	}
}

func TestRecentRecordIsFoundWithoutReadingOldSegments(t *testing.T) {
	log := logFrom(30*24*time.Hour, time.Minute, 43_200, 1)
	_, asked := log.search(0, 43_190)
	between(t, "the furthest look back", searchTime.Sub(time.UnixMilli(slices.Min(asked))), 10*time.Minute, stepGrowth*10*time.Minute)
}
