package incidents

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// told is a stall of t:0 at offset 7, with the given processes as suspects.
func told(at float64, id int, severity, cause string, processes ...string) string {
	var suspects []string
	for _, p := range processes {
		suspects = append(suspects, fmt.Sprintf(`{"member":%q,"member_id":"id-%s"}`, p, p))
	}
	return fmt.Sprintf(`{"t":%g,"type":"finding","finding":"stalled","id":%d,"severity":%q,"cause":%q,"suspects":[%s],`+
		`"affected":[{"topic":"t","partition":0,"offset":7}]}`, at, id, severity, cause, strings.Join(suspects, ","))
}

func TestVerdictsAreJudged(t *testing.T) {
	const (
		cleared = `{"t":60,"type":"cleared","id":1}`
		crashed = `{"t":55,"type":"rebalance","trigger":"a probably crashed"}`
		two     = `{"t":90,"type":"deploy","replaced":2}`
		one     = `{"type":"migration","classic":1}`
		none    = `{"type":"migration","classic":0}`
	)
	var (
		crash   = incident{Kind: "crash", Cause: "member_silent", Guilty: []string{"a"}}
		static  = incident{Kind: "static", Cause: "member_silent", Guilty: []string{"a", "b"}}
		poison  = incident{Kind: "poison", Cause: "stuck_message", Partitions: []string{"t:0"}}
		hot     = incident{Kind: "hot", Cause: "hot_partition", Partitions: []string{"t:1"}}
		deploy  = incident{Kind: "deploy-stop", Params: params{Members: 2}}
		migrate = incident{Kind: "migration", Params: params{Members: 2}}
		fenced  = incident{Name: "fenced-1", Kind: "fenced", InstanceID: "node-1"}
		failed  = incident{Kind: "poison-fails", Cause: "stuck_message", Partitions: []string{"t:0"}, Offset: new(int64(7))}
		further = incident{Kind: "poison-fails", Cause: "stuck_message", Partitions: []string{"t:0"}, Offset: new(int64(8))}
		looping = incident{Kind: "undecodable", Finding: "stalled", Partitions: []string{"t:0"}}
		paused  = incident{Kind: "paused", Finding: "stalled", Partitions: []string{"t:0"}}
		dying   = incident{Kind: "crash-loop", Cause: "crash_loop", Guilty: []string{"a"}}
		frozen  = incident{Kind: frozenBroker, Cause: "coordinator_outage"}
		smaller = incident{Kind: "shrink"}
		job     = incident{Kind: "cron", Healthy: true}
		healthy = incident{Healthy: true}
		silent  = told(20, 1, "warning", "member_silent", "a")
		stuck   = told(40, 1, "critical", "stuck_message")
		alive   = strings.Replace(silent, "{", `{"title":"a is alive",`, 1)
		loop    = told(50, 2, "warning", "crash_loop", "a")
		outage  = told(20, 1, "warning", "coordinator_outage")
	)
	log := logOf(t, "0 a assigned t:0", "0 b assigned t:1", "10 a down", "30 c closed", "55 d closed")
	for name, c := range map[string]struct {
		in    incident
		said  []string
		right bool
	}{
		"a crash":                     {crash, []string{silent, crashed}, true},
		"a crash not called one":      {crash, []string{silent}, false},
		"a crash of another":          {crash, []string{told(20, 1, "warning", "member_silent", "b"), crashed}, false},
		"silence":                     {crash, nil, false},
		"a finding that sharpens":     {poison, []string{silent, stuck}, true},
		"a finding that blurs":        {poison, []string{stuck, silent}, false},
		"a rival cause":               {poison, []string{stuck, told(50, 2, "warning", "slow_member")}, false},
		"a rival that is only info":   {poison, []string{stuck, told(50, 2, "info", "slow_member")}, true},
		"a graver one with no cause":  {crash, []string{silent, crashed, told(50, 2, "critical", "")}, false},
		"a poison cleared":            {poison, []string{stuck, cleared}, false},
		"a poison with a suspect":     {poison, []string{told(40, 1, "critical", "stuck_message", "a")}, false},
		"another hot partition":       {hot, []string{told(99, 1, "warning", "hot_partition")}, false},
		"a static member back":        {static, []string{silent, cleared}, true},
		"a static member not cleared": {static, []string{silent}, false},
		"a static member still up":    {static, []string{told(20, 1, "warning", "member_silent", "b"), cleared}, false},
		"a deploy":                    {deploy, []string{two}, true},
		"a deploy told twice":         {deploy, []string{two, two}, false},
		"a deploy miscounted":         {deploy, []string{`{"type":"deploy","replaced":1}`}, false},
		"a deploy with a warning":     {deploy, []string{two, silent, cleared}, false},
		"a migration":                 {migrate, []string{one, none, two}, true},
		"a migration unfinished":      {migrate, []string{one, two}, false},
		"a shared instance id":        {fenced, []string{`{"type":"finding","evidence":"two use instance id node-1"}`}, true},
		"an instance id as a label":   {fenced, []string{`{"type":"finding","evidence":"node-1 stalls fenced-1"}`}, false},
		"failed tasks":                {failed, []string{stuck}, true},
		"failed tasks as a warning":   {failed, []string{told(40, 1, "warning", "stuck_message")}, false},
		"another offset":              {further, []string{stuck}, false},
		"a loop taken for a death":    {looping, []string{silent}, false},
		"a loop in a living member":   {looping, []string{silent, alive}, true},
		"a stall with no suspect":     {paused, []string{told(40, 1, "warning", "")}, true},
		"a stall with a suspect":      {paused, []string{alive}, false},
		"a stall cleared":             {paused, []string{told(40, 1, "warning", ""), cleared}, false},
		"a crash, then a loop":        {dying, []string{silent, loop}, true},
		"a loop, then a crash":        {dying, []string{loop, told(55, 3, "warning", "member_silent", "a")}, false},
		"an outage":                   {frozen, []string{outage, cleared}, true},
		"an outage with a deploy":     {frozen, []string{outage, two}, false},
		"an outage with a crash":      {frozen, []string{outage, crashed}, false},
		"a smaller group":             {smaller, []string{`{"t":9,"type":"finding","finding":"shrunk","severity":"info"}`}, true},
		"a smaller group unsaid":      {smaller, nil, false},
		"a job not yet known":         {job, []string{told(40, 1, "warning", "no_members"), cleared}, true},
		"a job still warned of":       {job, []string{told(40, 1, "warning", "no_members")}, false},
		"a job warned of again":       {job, []string{told(80, 1, "warning", "no_members"), `{"t":90,"type":"cleared","id":1}`}, false},
		"a note on a healthy group":   {healthy, []string{told(5, 1, "info", "")}, true},
		"a warning taken back":        {healthy, []string{silent, told(30, 1, "info", ""), cleared}, false},
	} {
		if v := judge(c.in, log, eventsOf(t, c.said...)); (len(v.misses) == 0) != c.right {
			t.Errorf("%s: misses %q, want right to be %v", name, v.misses, c.right)
		}
	}
}

func TestAFindingFlapsIfItGetsMilderAndThenGraver(t *testing.T) {
	for severities, want := range map[string]bool{
		"info warning critical": false, "warning critical warning info": false,
		"warning info info warning": true, "critical warning critical": true,
	} {
		var said []string
		for _, severity := range strings.Fields(severities) {
			said = append(said, told(1, 1, severity, ""))
		}
		if got := eventsOf(t, said...).findings()[0].flaps(); got != want {
			t.Errorf("%s: got %v, want %v", severities, got, want)
		}
	}
}

func TestAFaultIsNoticedAtTheFirstAlarmAboutIt(t *testing.T) {
	in := incident{Kind: "crash", Cause: "member_silent", FaultT: 10, Guilty: []string{"a"}, Partitions: []string{"t:1"}}
	log := logOf(t, "0 a assigned t:1", "0 b assigned t:0")
	others := []string{told(15, 1, "info", "", "a"), told(20, 2, "warning", "", "b")}
	if v := judge(in, log, eventsOf(t, others...)); !math.IsInf(v.noticed, 1) {
		t.Errorf("noticed after %v s, with no alarm about it", v.noticed)
	}
	said := slices.Concat(others, []string{told(25, 1, "warning", "", "a"), told(40, 1, "warning", "member_silent", "a")})
	if v := judge(in, log, eventsOf(t, said...)); v.noticed != 15 || v.delay != 30 {
		t.Errorf("noticed after %v s and explained after %v, want 15 and 30", v.noticed, v.delay)
	}
}

func TestInnocentsAreCounted(t *testing.T) {
	down := logOf(t, "0 a assigned t:0", "0 b assigned t:1", "10 a down", "40 a assigned t:0", "80 b revoked t:1")
	shared := append(journal{{Process: "c", What: "start", ClientID: "a"}}, down...)
	poisoned := logOf(t, "0 a assigned t:0", "10 - poison t:0", "10 a hang t:0", "30 b assigned t:0", "31 b hang t:0")
	silent := func(at float64, process string) []string {
		return []string{told(at, 1, "warning", "member_silent", process)}
	}
	waited := func(at float64, process string) []string {
		return []string{
			fmt.Sprintf(`{"type":"present","member":"label","client_id":%q}`, process),
			fmt.Sprintf(`{"t":%g,"type":"rebalance","duration_s":3,"waited_for":"label"}`, at),
		}
	}
	for name, c := range map[string]struct {
		log  journal
		said []string
		want int
	}{
		"while down":                 {down, silent(25, "a"), 0},
		"just back":                  {down, silent(45, "a"), 0},
		"long back":                  {down, silent(70, "a"), 1},
		"before its fault":           {down, silent(5, "a"), 1},
		"another":                    {down, silent(25, "b"), 1},
		"an unknown member id":       {down, silent(25, "z"), 1},
		"a poison's first owner":     {poisoned, silent(25, "a"), 0},
		"once it has passed on":      {poisoned, silent(35, "a"), 1},
		"its second owner":           {poisoned, silent(45, "b"), 1},
		"its first owner, as slow":   {poisoned, []string{told(25, 1, "warning", "slow_member", "a")}, 1},
		"waited for as it released":  {down, waited(82, "b"), 0},
		"waited for while down":      {down, waited(30, "a"), 0},
		"waited for as it stood by":  {down, waited(82, "a"), 1},
		"waited for, by a shared id": {shared, waited(82, "a"), 0},
	} {
		if got := innocents(incident{Protocol: kip848}, c.log, eventsOf(t, c.said...)); len(got) != c.want {
			t.Errorf("%s: got %q, want %d", name, got, c.want)
		}
	}
}
