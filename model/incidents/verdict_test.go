package incidents

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// verdict is the judgement of what watch said about one incident.
type verdict struct {
	incident
	log    journal
	events events
	// findings has the most severe first, and alarms are those that were ever a warning or critical.
	findings, alarms []*finding

	said string
	// misses are the reasons why it is wrong, if it is.
	misses []string
	// delay is the seconds until the right verdict, or NaN. It runs from the fault or the start of the
	// watch, whichever came later; for a deploy, from the last start or stop.
	delay float64
}

func (v *verdict) miss(format string, args ...any) {
	v.misses = append(v.misses, fmt.Sprintf(format, args...))
}

func judge(in incident, log journal, said events) *verdict {
	v := &verdict{incident: in, log: log, events: said, findings: said.findings(), said: "nothing", delay: math.NaN()}
	// Among equals the expected cause leads; a rival that is an alarm still makes it wrong.
	rank := func(f *finding) int {
		if in.Cause != "" && f.last().Cause == in.Cause {
			return 2*f.alarm + 1
		}
		return 2 * f.alarm
	}
	slices.SortStableFunc(v.findings, func(a, b *finding) int { return rank(b) - rank(a) })
	v.alarms = slices.DeleteFunc(slices.Clone(v.findings), func(f *finding) bool { return f.alarm == 0 })
	if len(v.findings) > 0 {
		top := v.findings[0].last()
		v.said = strings.TrimSpace(top.Severity + " " + cmp.Or(top.Cause, top.Finding+" (no cause)"))
	}
	switch {
	case in.Healthy:
		v.wantCalm()
	case in.Cause != "":
		v.wantCause()
	case in.InstanceID != "":
		v.wantInstanceID()
	default:
		v.wantDeploy()
	}
	return v
}

func (v *verdict) toldAt(t float64) { v.delay = t - max(v.FaultT, 0) }

func (v *verdict) wantCalm() {
	if len(v.alarms) > 0 {
		v.miss("%d warning or critical findings, and none is due", len(v.alarms))
	}
}

func (v *verdict) wantDeploy() {
	v.wantCalm()
	var replaced []int
	deploys := v.events.ofType("deploy")
	for _, e := range deploys {
		replaced = append(replaced, e.Replaced)
	}
	v.said = fmt.Sprintf("deploys %v, %s", replaced, v.said)
	if len(deploys) != 1 || v.Kind != "migration" && replaced[0] != v.Params.Members {
		v.miss("deploys replaced %v, want one of %d", replaced, v.Params.Members)
	} else {
		v.delay = deploys[0].T - v.log.all("start", "stop").last().T
	}
	if v.Kind != "migration" {
		return
	}
	var classic []int
	for _, e := range v.events.ofType("migration") {
		classic = append(classic, e.Classic)
	}
	down := slices.IsSortedFunc(classic, func(a, b int) int { return b - a })
	if len(classic) < 2 || !down || classic[0] == 0 || classic[len(classic)-1] != 0 {
		v.miss("classic members were told as %v, want a count down to 0", classic)
	}
}

// aboutInstanceID tells a finding on the id from one that only has it as a member's label.
var aboutInstanceID = regexp.MustCompile(`(?i)instance.id|fenc`)

func (v *verdict) wantInstanceID() {
	for _, e := range v.events.ofType("finding") {
		text := strings.ReplaceAll(e.Title+e.Evidence+e.Advice, v.Name, "") // the topics are called "fenced" too
		if strings.Contains(text, v.InstanceID) && aboutInstanceID.MatchString(text) {
			v.toldAt(e.T)
			return
		}
	}
	v.miss("no finding names %s as an instance id", v.InstanceID)
}

func (v *verdict) wantCause() {
	if len(v.findings) == 0 || v.findings[0].last().Cause != v.Cause {
		v.miss("said %s, want %s", v.said, v.Cause)
		return
	}
	told := v.events.ofType("finding")
	v.toldAt(told[slices.IndexFunc(told, func(e event) bool { return e.Cause == v.Cause })].T)
	for _, f := range v.alarms {
		if cause := f.last().Cause; cause != "" && cause != v.Cause {
			v.miss("finding #%d ends with the cause %s", f.last().ID, cause)
		}
	}
	last := v.findings[0].last()
	expected := func(a affected) bool { return slices.Contains(v.Partitions, a.String()) }
	switch v.Kind {
	case "crash", "crash-replace":
		v.wantGuilty(last)
		if !slices.ContainsFunc(v.events, func(e event) bool { return strings.Contains(e.Title+e.Trigger, "probably crashed") }) {
			v.miss(`no title or trigger says "probably crashed"`)
		}
	case "slow":
		v.wantGuilty(last)
	case "static":
		v.wantGuilty(last)
		v.wantAllCleared()
	case "poison":
		if !slices.ContainsFunc(last.Affected, expected) || len(last.Suspects) > 0 {
			v.miss("affected %v and suspects %v, want %v and none", last.Affected, last.Suspects, v.Partitions)
		}
		if slices.ContainsFunc(v.findings, func(f *finding) bool { return f.cleared && f.last().Cause == v.Cause }) {
			v.miss("it was cleared, and the partition is still stuck")
		}
	case "hot":
		if len(last.Affected) == 0 || !expected(last.Affected[0]) {
			v.miss("affected %v, want %s first", last.Affected, v.Partitions[0])
		}
	}
}

func (v *verdict) wantGuilty(last event) {
	if !slices.ContainsFunc(last.Suspects, func(s suspect) bool { return slices.Contains(v.Guilty, v.log.processOf(s)) }) {
		v.miss("suspects %v, want process %s", last.Suspects, strings.Join(v.Guilty, " or "))
	}
}

// wantAllCleared is for static members that were down in turn, and are all back.
func (v *verdict) wantAllCleared() {
	for _, f := range v.findings {
		if !f.cleared && (f.alarm > 0 || f.last().Cause == v.Cause) {
			v.miss("finding #%d is never cleared", f.last().ID)
		}
		for _, version := range f.versions {
			for _, s := range version.Suspects {
				if !v.log.mayAccuse(v.log.processOf(s), version) {
					v.miss("finding #%d names %s at %.1f s, when it was not down", version.ID, s.Member, version.T)
				}
			}
		}
	}
}
