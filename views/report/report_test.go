package report_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/exp/golden"

	"partiscope/kafka/input"
	"partiscope/kafka/testwait"
	"partiscope/views/report"
)

func TestGolden(t *testing.T) {
	t.Run("incident.md", func(t *testing.T) { golden.RequireEqual(t, incident().markdown(t)) })
	t.Run("incident.html", func(t *testing.T) { golden.RequireEqual(t, incident().html(t)) })
	t.Run("comparison.md", func(t *testing.T) { golden.RequireEqual(t, comparison().markdown(t)) })
}

func TestWhatIsSaid(t *testing.T) {
	pair := func() *script { return newScript().watch("g", 4, "a", "b") }
	for name, c := range map[string]struct {
		script func() *script
		wants  []string
	}{
		"nothing": {newScript, []string{"nothing to report"}},
		"a streams group": {func() *script {
			s := newScript()
			s.feed(input.Timed{Input: &input.Setup{Group: "g"}})
			s.feed(input.Timed{Input: &input.Poll{
				Group: "g", State: input.StateStable, ProtocolType: input.TypeStreams, Assignor: "sticky", Epoch: 1, AssignmentEpoch: 1,
				Members: []input.PolledMember{{ID: "m", Epoch: 1, Thread: &input.Thread{Process: "b487db97", Tasks: input.Tasks{Standby: input.Partitions{"1": {3}}}}}},
			}})
			return s
		}, []string{"Tasks when last seen", "b487db97", "1_3", "its protocol was streams"}},
		"cut off": {func() *script {
			s := pair().run(time.Second)
			s.Incomplete = "was cut off"
			return s
		}, []string{"was cut off", "No rebalance was seen"}},
		"no answer": {func() *script { return pair().fail("no route", 5*time.Second) }, []string{"never described it", "the end", "no route"}},
		"no such group": {func() *script {
			s := newScript().watch("g", 0)
			s.state = input.StateDead
			return s.run(3 * time.Second)
		}, []string{"knew no such group", "Lag is unknown"}},
		"a partition without a commit": {func() *script {
			s := pair()
			s.offsets[0].Committed.Known = false
			return s.run(3 * time.Second)
		}, []string{"peak of at least 6"}},
		"everyone gone": {func() *script {
			return pair().run(time.Second).drop("a", 0).drop("b", 0).run(time.Minute).join("a", time.Second).run(time.Second)
		}, []string{"no members for about 60.0 s"}},
		"offsets refused": {func() *script {
			s := pair().run(2 * time.Second)
			s.feed(input.Timed{Input: &input.Trouble{Group: "g", Text: "not allowed", Offsets: true}})
			return s.run(time.Second)
		}, []string{"offsets", "not allowed"}},
		"a rebalance across an outage": {func() *script {
			return pair().run(time.Second).fail("timed out", time.Minute).join("c", time.Second).run(time.Second)
		}, []string{"too little to say", "seen in part", "at least 4 partition revocations"}},
		"a rebalance that the recording ends in": {func() *script {
			return pair().run(time.Second).join("c", 3*time.Second)
		}, []string{"≈2.5 s so far", "had not been seen to end"}},
		"an unfamiliar assignor": {func() *script {
			s := pair()
			s.assignor = "custom"
			return s.run(time.Second).join("c", time.Second).run(time.Second)
		}, []string{"its protocol was custom", "Only the partitions that moved"}},
		"one group after another": {func() *script {
			return pair().run(time.Second).join("c", time.Second).run(time.Second).watch("h", 2, "z").run(time.Minute)
		}, []string{"Consumer groups g and h", "Group g on", "from 23:50:00 to 23:50:03", "It rebalanced once", "from 23:50:03 to 23:51:03"}},
		"a change of mode": {func() *script {
			s := newScript().play(input.Setup{Group: "nums", Mode: input.ModeEager, Assignor: "range"})
			return s.play(input.Setup{Group: "nums-2", Replaces: "nums", Mode: input.ModeCooperative, Assignor: "cooperative-sticky"})
		}, []string{"Consumer group nums", "went on as nums-2", "eager (range) and cooperative-sticky", "It rebalanced twice"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.script()
			says(t, s.markdown(t), c.wants...)
			says(t, s.html(t), c.wants...)
		})
	}
}

func TestWritingChangesNothing(t *testing.T) {
	s := incident()
	s.markdown(t)
	s.html(t)
	if s.join("late", time.Second).run(time.Second).html(t) != incident().join("late", time.Second).run(time.Second).html(t) {
		t.Error("the page differs for having been written before")
	}
}

func TestCallbacksWithoutPollsAreAllDrawn(t *testing.T) {
	s := newScript().play(input.Setup{Group: "nums", Mode: input.ModeEager, Assignor: "range"})
	const pauses = 100 // more than a row remembers
	for range pauses {
		s.now += time.Second
		s.report("A", input.ReportRevoking, 0)
		s.report("A", input.ReportAssigned, 0)
	}
	_, rest, _ := strings.Cut(s.html(t), `<path class="gap" d="`)
	if cuts, _, _ := strings.Cut(rest, `"`); strings.Count(cuts, "M") != pauses {
		t.Errorf("drew %d pauses, want %d", strings.Count(cuts, "M"), pauses)
	}
}

func TestADeletedTopicIsNotUnread(t *testing.T) {
	s := newScript().watch("g", 1, "a").run(10 * time.Second)
	s.topic = "payments"
	s.create("g", 1)
	s.join("a", time.Second).run(time.Minute)
	says(t, s.html(t), "orders-0: no owner reading, 23:50:10 to 23:50:12")
}

func TestLargeRecordingsStayReadable(t *testing.T) {
	testwait.SkipIfShort(t)
	t.Run("a night", func(t *testing.T) {
		s := newScript()
		s.interval = time.Second
		churn(s, 64, 12, 400, 20*time.Second)
		page := bounded(t, s)
		says(t, page, "It rebalanced 400 times", "25,600 partition revocations", "100 costliest of 400", "Around rebalance ", "Mar 4 00:", "orders-63: several owners")
	})
	t.Run("a fleet", func(t *testing.T) {
		page := bounded(t, churn(newScript(), 10_000, 500, 2, time.Second))
		says(t, page, "64 of 10,000 partitions", ">10,000</text>", "50 of 50")
	})
	t.Run("many groups", func(t *testing.T) {
		s := newScript()
		for i := range 100 {
			s.watch(fmt.Sprint("g", i), 2, "a").run(time.Duration(1+i/99) * time.Second)
		}
		says(t, bounded(t, s), "has 100 parts", "Only 8 are written up", "Group g99")
	})
}

func bounded(t *testing.T, s *script) (page string) {
	t.Helper()
	page = s.html(t)
	if markdown := s.markdown(t); len(page) > 1<<20 || len(markdown) > 65_536 {
		t.Errorf("the page has %d bytes and the Markdown %d", len(page), len(markdown))
	}
	return page
}

func TestWriteErrorsAreReturned(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	s := incident()
	for _, write := range []func(io.Writer) error{s.Markdown, s.HTML} {
		if err := write(closed); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkReport(b *testing.B) {
	for _, c := range []struct {
		name                            string
		partitions, members, rebalances int
		calm                            time.Duration
	}{
		{"night", 64, 12, 1000, 30 * time.Second},
		{"fleet", 10_000, 500, 20, 2 * time.Second},
	} {
		b.Run(c.name, func(b *testing.B) {
			var inputs []input.Timed
			s := newScript()
			s.sink = func(in input.Timed) { inputs = append(inputs, in) }
			churn(s, c.partitions, c.members, c.rebalances, c.calm)
			for b.Loop() {
				s.Report = report.New(began)
				for _, in := range inputs {
					s.Add(in)
				}
				b.ReportMetric(float64(len(s.html(b))), "page-bytes")
			}
			b.ReportMetric(float64(len(inputs)), "inputs")
		})
	}
}
