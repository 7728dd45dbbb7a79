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
	// noticed is the seconds until the first alarm about the right member or partition, whatever its cause, or +Inf.
	noticed float64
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
	v.noticed = v.firstAlarmOnTarget() - max(v.FaultT, 0)
	switch {
	case in.Kind == "cron":
		v.wantCalmAfterTwoRuns()
	case in.Kind == "shrink":
		v.wantNote()
	case v.mayPassForShutdown():
		v.wantFinding("no_owner")
	case in.Finding != "":
		v.wantFinding(in.Finding)
	case in.Kind == "too-few" && in.Params.LateWatch:
		v.wantFinding("lag_growing") // the watch has not seen whether the traffic rose or the members slowed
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

func (v *verdict) firstAlarmOnTarget() float64 {
	for _, e := range v.events.ofType("finding") {
		if e.alarm() > 0 && e.T >= v.FaultT && (v.namesGuilty(e) || slices.ContainsFunc(e.Affected, v.expected)) {
			return e.T
		}
	}
	return math.Inf(1)
}

func (v *verdict) expected(a affected) bool { return slices.Contains(v.Partitions, a.String()) }

func (v *verdict) namesGuilty(e event) bool {
	return slices.ContainsFunc(e.Suspects, func(s suspect) bool { return slices.Contains(v.Guilty, v.log.processOf(s)) })
}

// givesPosition reports whether a finding has the right partition, and its commit if one is expected.
func (v *verdict) givesPosition(e event) bool {
	return slices.ContainsFunc(e.Affected, func(a affected) bool {
		return v.expected(a) && (v.Offset == nil || a.Offset != nil && *a.Offset == *v.Offset)
	})
}

func (v *verdict) position() string {
	if v.Offset == nil {
		return v.Partitions[0]
	}
	return fmt.Sprint(v.Partitions[0], " at offset ", *v.Offset)
}

// wantCalmAfterTwoRuns is for a job. Until its second run has ended, its absence may be a fault.
func (v *verdict) wantCalmAfterTwoRuns() {
	known := v.log.all("closed").where(func(e entry) bool { return e.T > 0 })[1].T + shortly
	for _, f := range v.alarms {
		for i, version := range f.versions {
			until := math.Inf(1)
			if i+1 < len(f.versions) {
				until = f.versions[i+1].T
			} else if f.cleared {
				until = f.clearedT
			}
			if version.alarm() > 0 && until > known {
				v.miss("finding #%d is a warning after two runs have been seen", version.ID)
				break
			}
		}
	}
}

// mayPassForShutdown reports whether two failed tasks were taken for consumers that were stopped in turn.
// Polls show the same of both, unless the client ids are those of Connect.
func (v *verdict) mayPassForShutdown() bool {
	ambiguous := v.Kind == "poison-fails" && v.Params.Members == 2 && v.Params.ClientIDs != "default"
	return ambiguous && len(v.findings) > 0 && v.findings[0].last().Cause == "no_members"
}

// wantNote is for a group that has lost a member and keeps up.
func (v *verdict) wantNote() {
	v.wantCalm()
	for _, f := range v.findings {
		if first := f.versions[0]; first.T > v.FaultT && first.Finding == "shrunk" {
			v.toldAt(first.T)
			return
		}
	}
	v.miss("no finding says that the group is smaller")
}

// wantFinding is for faults whose symptom is certain, and in which no member is dead.
func (v *verdict) wantFinding(name string) {
	right := func(e event) bool {
		return e.Finding == name && e.alarm() > 0 && v.givesPosition(e) && !v.takesForDead(e)
	}
	i := slices.IndexFunc(v.alarms, func(f *finding) bool { return !f.cleared && right(f.last()) })
	if i < 0 {
		v.miss("said %s, want it to end with %s on %s, and no member taken for dead", v.said, name, v.position())
		return
	}
	versions := v.alarms[i].versions
	v.toldAt(versions[slices.IndexFunc(versions, right)].T)
	possible := map[string][]string{"stalled": {"", "stuck_message"}, "lag_growing": {"", "too_few_members"}, "no_owner": {"no_members"}}[name]
	for _, f := range v.alarms {
		// Until a session has passed, a member that commits nothing may be dead.
		takenBack := f.last().Cause == "member_silent" && (f.cleared || !v.takesForDead(f.last()))
		if !takenBack && !slices.Contains(possible, f.last().Cause) {
			v.miss("finding #%d ends with the cause %s", f.last().ID, f.last().Cause)
		}
	}
}

// takesForDead lets a finding name the member whose deserializer loops, if it says that the member is alive.
// Polls show the same of a member that has hung for a reason of its own.
func (v *verdict) takesForDead(e event) bool {
	accuses := e.Cause == "member_silent" || len(e.Suspects) > 0
	return accuses && (v.Kind != "undecodable" || !strings.Contains(e.Title+e.Evidence, "alive"))
}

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
	toldT := told[slices.IndexFunc(told, func(e event) bool { return e.Cause == v.Cause })].T
	v.toldAt(toldT)
	for _, f := range v.alarms {
		cause := f.last().Cause
		beforeItWasALoop := v.Kind == "crash-loop" && cause == "member_silent" && f.versions[0].T < toldT
		if cause != "" && cause != v.Cause && !beforeItWasALoop {
			v.miss("finding #%d ends with the cause %s", f.last().ID, cause)
		}
	}
	last := v.findings[0].last()
	switch v.Kind {
	case "crash", "crash-replace":
		v.wantGuilty(last)
		if !v.events.sayCrashed() {
			v.miss(`no title or trigger says "probably crashed"`)
		}
	case frozenBroker:
		if deploys := v.events.ofType("deploy"); len(deploys) > 0 || v.events.sayCrashed() {
			v.miss("it tells of %d deploys or of a crash, and no consumer ended", len(deploys))
		}
	case "freeze", "crash-loop":
		v.wantGuilty(last)
	case "slow":
		v.wantGuilty(last)
		if v.Client == kafkajs && !strings.Contains(last.Advice, "sessionTimeout") {
			v.miss("the advice is not about KafkaJS's sessionTimeout")
		}
	case "static":
		v.wantGuilty(last)
		v.wantAllCleared()
	case "poison", "poison-fails", "poison-throws":
		if !v.givesPosition(last) || len(last.Suspects) > 0 {
			v.miss("affected %v and suspects %v, want %s and none", last.Affected, last.Suspects, v.position())
		}
		if v.Kind == "poison-fails" && last.Severity != "critical" {
			v.miss("it is not critical, and every task has failed")
		}
		if slices.ContainsFunc(v.findings, func(f *finding) bool { return f.cleared && f.last().Cause == v.Cause }) {
			v.miss("it was cleared, and the partition is still stuck")
		}
	case "hot":
		if len(last.Affected) == 0 || !v.expected(last.Affected[0]) {
			v.miss("affected %v, want %s first", last.Affected, v.Partitions[0])
		}
	}
}

func (all events) sayCrashed() bool {
	return slices.ContainsFunc(all, func(e event) bool { return strings.Contains(e.Title+e.Trigger, "probably crashed") })
}

func (v *verdict) wantGuilty(last event) {
	if !v.namesGuilty(last) {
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
