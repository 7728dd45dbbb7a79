package incidents

import (
	"fmt"
	"strings"
	"testing"
)

// told is a finding about t:0, with the given processes as suspects.
func told(at float64, id int, severity, cause string, processes ...string) string {
	var suspects []string
	for _, p := range processes {
		suspects = append(suspects, fmt.Sprintf(`{"member":%q,"member_id":"id-%s"}`, p, p))
	}
	return fmt.Sprintf(`{"t":%g,"type":"finding","id":%d,"severity":%q,"cause":%q,"suspects":[%s],`+
		`"affected":[{"topic":"t","partition":0}]}`, at, id, severity, cause, strings.Join(suspects, ","))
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
		healthy = incident{Healthy: true}
		silent  = told(20, 1, "warning", "member_silent", "a")
		stuck   = told(40, 1, "critical", "stuck_message")
	)
	log := logOf(t, "0 a assigned t:0", "0 b assigned t:1", "10 a down")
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
		"a note on a healthy group":   {healthy, []string{told(5, 1, "info", "")}, true},
		"a warning taken back":        {healthy, []string{silent, told(30, 1, "info", ""), cleared}, false},
	} {
		if v := judge(c.in, log, eventsOf(t, c.said...)); (len(v.misses) == 0) != c.right {
			t.Errorf("%s: misses %q, want right to be %v", name, v.misses, c.right)
		}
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
