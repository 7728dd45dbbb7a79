package incidents_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"partiscope/kafka/group/grouptest"
)

const (
	// leastRight is the share of the faults that polls can show that must get their right verdict.
	leastRight = 0.97
	// casesPerFlaw is how seldom a suspect may be innocent, a healthy group warned or a finding flap.
	// The goal is never, and a run of fewer cases than this is held to it.
	casesPerFlaw = 2000
)

var (
	caseCount = flag.Int("cases", 400, "how many groups to simulate")
	onlyStory = flag.String("story", "", "simulate only the stories whose names start with this")
)

// caseSeeds are the seeds that -cases, -story and -seed ask for. Each -seed has cases of its own.
func caseSeeds(t *testing.T, count int) (seeds []uint64) {
	const casesPerSeed = 100_000_000
	stories := grouptest.Stories()
	wanted := func(story string) bool { return strings.HasPrefix(story, *onlyStory) }
	if !slices.ContainsFunc(stories, wanted) {
		t.Fatalf("no story starts with %q; there are %s", *onlyStory, strings.Join(stories, ", "))
	}
	for seed := flag.Lookup("seed").Value.(flag.Getter).Get().(uint64) * casesPerSeed; len(seeds) < count; seed++ {
		if wanted(stories[seed%uint64(len(stories))]) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// onAllCores calls run with each seed, and then gather with its result, one call at a time.
func onAllCores[R any](seeds []uint64, run func(seed uint64) R, gather func(seed uint64, result R)) {
	defer debug.SetGCPercent(debug.SetGCPercent(1600)) // little stays alive, so collections would be frequent
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		mu      sync.Mutex
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(seeds)); i = next.Add(1) - 1 {
				result := namingPanics(seeds[i], run)
				mu.Lock()
				gather(seeds[i], result)
				mu.Unlock()
			}
		})
	}
	workers.Wait()
}

func namingPanics[R any](seed uint64, run func(uint64) R) R {
	defer func() {
		if problem := recover(); problem != nil {
			panic(fmt.Sprintf("case %d: %v", seed, problem))
		}
	}()
	return run(seed)
}

// tally is a row of the score.
type tally struct {
	cases, showable, right int
	// flawed has the seeds of the cases with each flaw.
	flawed [flaws][]uint64
	delays []time.Duration
}

func (ta *tally) add(seed uint64, o *outcome) {
	if ta.cases++; o.truth.Showable {
		ta.showable++
	}
	if o.truth.Showable && o.solved() {
		ta.right, ta.delays = ta.right+1, append(ta.delays, o.after)
	}
	for f, what := range o.flaws {
		if what != "" {
			ta.flawed[f] = append(ta.flawed[f], seed)
		}
	}
}

func (ta *tally) row(name string) string {
	row := fmt.Sprintf("%s\t%d\t%d\t%d\t", name, ta.cases, ta.showable, ta.right)
	for _, seeds := range ta.flawed {
		row += strings.TrimPrefix(fmt.Sprintf("%d\t", len(seeds)), "0")
	}
	if slices.Sort(ta.delays); len(ta.delays) > 0 {
		row += fmt.Sprintf("%.0f", ta.delays[len(ta.delays)/2].Seconds())
	}
	return row
}

func firstSeeds(seeds []uint64) string {
	const listed = 3
	slices.Sort(seeds)
	return strings.Trim(fmt.Sprint(seeds[:min(len(seeds), listed)]), "[]")
}

func TestSimulatedGroupsGetTheirVerdicts(t *testing.T) {
	var total tally
	stories := grouptest.Stories()
	byStory, started := make([]tally, len(stories)), time.Now()
	onAllCores(caseSeeds(t, *caseCount), func(seed uint64) outcome { return simulate(grouptest.Draw(seed), nil) }, func(seed uint64, o outcome) {
		total.add(seed, &o)
		byStory[seed%uint64(len(stories))].add(seed, &o)
	})

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	fmt.Fprintf(table, "story\tcases\tshowable\tright\t%s\tmedian s\n", strings.Join(flawNames[:], "\t"))
	var failing []string
	for i, ta := range byStory {
		if ta.cases > 0 {
			fmt.Fprintln(table, ta.row(stories[i]))
		}
		var seeds []string
		for f, flawed := range ta.flawed {
			if len(flawed) > 0 {
				seeds = append(seeds, flawNames[f]+" "+firstSeeds(flawed))
			}
		}
		if len(seeds) > 0 {
			failing = append(failing, stories[i]+": "+strings.Join(seeds, "; ")+"\n")
		}
	}
	fmt.Fprintln(table, total.row("all"))
	table.Flush()
	share := float64(total.right) / float64(max(total.showable, 1))
	fmt.Printf("%s%.2f%% right, in %v\n", strings.Join(failing, ""), 100*share, time.Since(started).Round(time.Millisecond))

	if total.showable > 0 && share < leastRight {
		t.Errorf("want at least %.0f%% right", 100*leastRight)
	}
	for _, f := range []flaw{innocent, warned, flapped, overcharged} {
		if allowed := total.cases / casesPerFlaw; len(total.flawed[f]) > allowed || f == overcharged && len(total.flawed[f]) > 0 {
			t.Errorf("%s: %d cases", flawNames[f], len(total.flawed[f]))
		}
	}
}
