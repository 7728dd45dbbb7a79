package incidents

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// logOf reads lines of "T PROCESS WHAT PARTITION...". Each process gets its name as client id, and "id-" and that as member id.
func logOf(t *testing.T, lines ...string) (log journal) {
	t.Helper()
	for _, line := range lines {
		words := strings.Fields(line)
		at, err := strconv.ParseFloat(words[0], 64)
		if err != nil {
			t.Fatal(err)
		}
		if name := words[1]; len(log.of(name)) == 0 {
			log = append(log, entry{T: at, Process: name, What: "start", ClientID: name},
				entry{T: at, Process: name, What: "member_id", Text: "id-" + name})
		}
		log = append(log, entry{T: at, Process: words[1], What: words[2], Partitions: words[3:]})
	}
	return log
}

func eventsOf(t *testing.T, lines ...string) (said events) {
	t.Helper()
	if err := json.Unmarshal([]byte("["+strings.Join(lines, ",")+"]"), &said); err != nil {
		t.Fatal(err)
	}
	return said
}

func TestPausesRunFromTheOwnersStopToTheNextAssignment(t *testing.T) {
	for name, c := range map[string]struct {
		log  []string
		want []pause
	}{
		"a first owner":       {nil, nil},
		"never taken again":   {[]string{"5 a revoked t:0"}, nil},
		"back to its owner":   {[]string{"5 a revoked t:0 t:1", "7 a assigned t:0", "8 b assigned t:1"}, []pause{{5, 7}, {5, 8}}},
		"a kill":              {[]string{"5 a kill", "50 b assigned t:0 t:1"}, []pause{{5, 50}, {5, 50}}},
		"a hang, then a loss": {[]string{"5 a hang", "20 a lost t:0", "21 a assigned t:0"}, []pause{{5, 21}}},
		"a loss heard late": {
			[]string{"5 a hang", "20 b assigned t:0", "25 a lost t:0", "30 b revoked t:0", "31 a assigned t:0"},
			[]pause{{5, 20}, {30, 31}},
		},
		"a fenced owner": {[]string{"5 b assigned t:0", "7 a lost t:0", "7 a closed", "9 a assigned t:0"}, nil},
	} {
		log := logOf(t, append([]string{"0 a assigned t:0 t:1"}, c.log...)...)
		if got := log.pauses(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestEachPauseGoesToTheRebalanceNearestItsEnd(t *testing.T) {
	log := logOf(t, "-9 a assigned t:0", "-8 a revoked t:0", "-1 a assigned t:0",
		"10 a revoked t:0", "13 b assigned t:0", "14 b revoked t:0", "18 a assigned t:0",
		"40 a revoked t:0", "70 a assigned t:0")
	list, stray := costs(log, eventsOf(t,
		`{"t":17,"type":"rebalance","start_t":9,"duration_s":3,"paused_min_partition_s":1,"paused_max_partition_s":3}`,
		`{"t":19,"type":"rebalance","duration_s":2,"paused_min_partition_s":1,"paused_max_partition_s":3}`))
	if len(list) != 2 || list[0].truth != 3 || list[1].truth != 4 || stray != 30 {
		t.Fatalf("got %v and %v stray, want truths of 3 and 4, and 30", list, stray)
	}
	if !list[0].inBounds() || list[1].inBounds() {
		t.Errorf("only the first of %v is in its bounds", list)
	}
}

func TestEachGoalCanBeMissed(t *testing.T) {
	enough := totals{incidents: 60, right: 57, rebalances: 100, inside: 95, toAlarm: map[string][]float64{"both": {9, 30, 99}}}
	if got := enough.shortfalls(leastIncidents); len(got) != 0 {
		t.Errorf("missed %q, want none", got)
	}
	short := totals{incidents: 59, right: 56, rebalances: 100, inside: 94, innocents: 1, alarmed: 1, flapping: 1,
		toAlarm: map[string][]float64{"both": {9, 31, 32}}}
	if got := short.shortfalls(leastIncidents); len(got) != 7 {
		t.Errorf("missed %q, want all seven", got)
	}
}

func TestAFaultThatDidNotHappenIsRefused(t *testing.T) {
	in := incident{Kind: "poison", Partitions: []string{"t:0"}}
	staged := func(commit int64, lines ...string) journal {
		return append(logOf(t, lines...), entry{What: "poison", Offset: 7},
			entry{What: "offsets", Commits: map[string]int64{"t:0": commit}})
	}
	for want, log := range map[string]journal{
		"":              staged(7, "1 a hang t:0", "20 b hang t:0"),
		"commit passed": staged(8, "1 a hang t:0", "20 b hang t:0"),
		"hung only":     staged(7, "1 a hang t:0", "20 a hang t:0"),
		"join anew":     append(staged(7, "1 a hang t:0", "20 b hang t:0", "0 c assigned t:1"), entry{Process: "c", What: "member_id"}),
		"healthy c":     staged(7, "1 a hang t:0", "20 b hang t:0", "30 c lost t:1"),
	} {
		if err := happened(in, log); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAStarvedRunIsRefused(t *testing.T) {
	log := append(logOf(t, "0 a assigned t:0"), entry{What: "offsets"}, entry{What: "end", T: 100})
	for slowness, refused := range map[float64]bool{1: false, 30: true} {
		in := incident{Kind: "steady", Params: params{Topics: []topic{{"t", 1}}}, Slowness: slowness}
		if err := happened(in, log); (err != nil) != refused {
			t.Errorf("with %v s of slow answers: got %v", slowness, err)
		}
	}
}

func TestThePlanIsLargeEnoughAndItsNamesDiffer(t *testing.T) {
	names, count := map[string]bool{}, map[bool]int{}
	for _, r := range plan() {
		names[r.Name] = true
		count[r.Healthy]++
	}
	if count[false] < 72 || count[true] < 15 || len(names) != count[false]+count[true] {
		t.Errorf("%d incidents and %d healthy groups, with %d names", count[false], count[true], len(names))
	}
}
