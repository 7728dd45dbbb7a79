package incidents

import (
	"fmt"
	"maps"
	"slices"
)

const (
	// shortly is how long after its return a process may still be named. Its next commit has to be seen first.
	shortly = 15.0
	// pollSlack covers a callback that starts just before a poll sees the rebalance, or just after.
	pollSlack = 1.5
)

// innocents describes each accusation that the log does not support.
func innocents(in incident, log journal, said events) (wronged []string) {
	for _, f := range said.findings() {
		told := map[string]bool{}
		for _, version := range f.versions {
			for _, s := range version.Suspects {
				if process := log.processOf(s); !told[s.MemberID] && !log.mayAccuse(process, version) {
					told[s.MemberID] = true
					wronged = append(wronged, fmt.Sprintf("finding #%d at %.1f s (%q) names %s, which is process %q",
						version.ID, version.T, version.Title, s.Member, process))
				}
			}
		}
	}
	if in.Protocol != kip848 {
		return wronged
	}
	for _, e := range said.ofType("rebalance") {
		if process, known := processLabelled(e.WaitedFor, log, said); known && log.stoodBy(process, e) {
			wronged = append(wronged, fmt.Sprintf("rebalance #%d at %.1f s waited for %s (%s), which released and took nothing",
				e.Number, e.T, e.WaitedFor, process))
		}
	}
	return wronged
}

// processOf is empty for a member id that no process had.
func (j journal) processOf(s suspect) string {
	return j.all("member_id").where(func(e entry) bool { return e.Text == s.MemberID }).last().Process
}

// processLabelled knows the process only if no other had its client id.
func processLabelled(label string, log journal, said events) (process string, known bool) {
	i := slices.IndexFunc(said, func(e event) bool { return e.Member == label && e.ClientID != "" })
	if label == "" || i < 0 {
		return "", false
	}
	names := log.all("start").where(func(e entry) bool { return e.ClientID == said[i].ClientID }).processes()
	if len(names) != 1 {
		return "", false
	}
	return names[0], true
}

func (j journal) until(t float64) journal { return j.where(func(e entry) bool { return e.T <= t }) }

func (j journal) mayAccuse(process string, version event) bool {
	if len(j.all("poison")) == 0 {
		return j.faulty(process, version.T-shortly, version.T)
	}
	// Whatever stopped the only member that owns anything, naming it wrongs no other.
	owners := slices.Compact(slices.Sorted(maps.Values(j.until(version.T).owners())))
	stopped := len(j.of(process).until(version.T).all("rejected")) > 0
	if version.Cause == "member_silent" && stopped && slices.Equal(owners, []string{process}) {
		return true
	}
	// A poison's owners are its victims, but until it has had a second, a hung member looks the same.
	first := j.all("hang", "rejected").where(func(e entry) bool { return e.T <= version.T })
	if len(first) == 0 || first[0].Process != process || version.Cause != "member_silent" {
		return false
	}
	partition := j.all("poison")[0].Partitions[0]
	return !slices.ContainsFunc(j.until(version.T), func(e entry) bool {
		passedOn := e.What == "assigned" && slices.Contains(e.Partitions, partition)
		return e.T > first[0].T && (passedOn || e.What == "resumed")
	})
}

// faulty says whether the process was dead, down, hung, frozen, slow or a duplicate at any time in a span.
func (j journal) faulty(process string, from, to float64) bool {
	broken := false
	for _, e := range j.of(process).until(to) {
		switch e.What {
		case "kill", "slow", "duplicate":
			return true
		case "down", "hang", "freeze":
			broken = true
		case "assigned":
			broken = broken && (e.T >= from || len(e.Partitions) == 0)
		}
	}
	return broken
}

// stoodBy says whether a healthy process neither released nor took a partition in a rebalance.
func (j journal) stoodBy(process string, rebalance event) bool {
	start, end := rebalance.span()
	moved := slices.ContainsFunc(j.of(process).all("assigned", "revoked", "lost"), func(e entry) bool {
		return len(e.Partitions) > 0 && start-pollSlack <= e.T && e.T <= end+pollSlack
	})
	return !moved && !j.faulty(process, start, end)
}
