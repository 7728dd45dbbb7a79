package incidents

import (
	"errors"
	"fmt"
	"slices"
)

// happened checks from the log alone that the staging did what it meant to, and nothing else.
func happened(in incident, log journal) error {
	if in.Error != "" {
		return errors.New(in.Error)
	}
	if failed := log.all("failed"); len(failed) > 0 && in.Kind != "fenced" {
		return fmt.Errorf("%s failed: %s", failed[0].Process, failed[0].Text)
	}
	for _, e := range log.all("lost") {
		// Java calls it a loss when it is closed in the middle of a rebalance.
		closing := log.of(e.Process).until(e.T).all("start", "stop").last().What == "stop"
		if len(e.Partitions) > 0 && !closing && !log.faulty(e.Process, e.T, e.T) {
			return fmt.Errorf("healthy %s lost its partitions at %.1f s", e.Process, e.T)
		}
	}
	offsets := log.all("offsets")
	if len(offsets) == 0 {
		return errors.New("the log has no offsets")
	}
	seen := log.where(func(e entry) bool { return e.T >= 0 })
	switch in.Kind {
	case "poison":
		stuck := log.all("poison").last()
		if owners := seen.all("hang", "resumed").processes(); len(owners) < 2 {
			return fmt.Errorf("the poison hung only %v", owners)
		}
		return need(offsets.last().Commits[in.Partitions[0]] <= stuck.Offset, "the commit passed the poison")
	case "slow":
		return need(len(seen.of(in.Guilty[0]).all("lost", "revoked")) >= 3 && len(seen.all("resumed")) >= 3,
			"the slow member dropped out fewer than 3 times")
	case "fenced":
		return need(len(seen.all("failed")) >= 4, "fewer than 4 fencings")
	case "hot", "too-few":
		// Half of what the overload should leave after 100 s.
		least := 50 * (in.Params.Overload - 1) * 1000 / float64(in.Params.WorkMs)
		if in.Kind == "too-few" {
			least *= float64(in.Params.Members)
		}
		return need(float64(offsets.last().lag(in.Partitions)) >= least, "the lag did not grow")
	case "abandoned":
		return need(!slices.ContainsFunc(in.Partitions, func(p string) bool {
			return log.owners()[p] != "" || offsets.last().Lags[p] < 10
		}), "the topic is still read")
	case "open-transaction":
		return need(!slices.ContainsFunc(log.all("transaction"), func(e entry) bool {
			return e.Text == "opened" && offsets[0].Commits[e.Partitions[0]] > e.Offset
		}), "a commit passed the open transaction")
	}
	return endedWell(in, log)
}

// endedWell is for the groups that should be whole and working at the end.
func endedWell(in incident, log journal) error {
	owners, partitions := log.owners(), 0
	for _, t := range in.Params.Topics {
		partitions += t.Partitions
	}
	for p, process := range owners {
		if last := log.of(process).all("start", "stop", "kill").last(); last.What != "start" {
			return fmt.Errorf("nobody took %s from %s", p, process)
		}
	}
	if len(owners) != partitions {
		return fmt.Errorf("only %d of %d partitions have an owner at the end", len(owners), partitions)
	}
	stops, size := len(log.all("stop")), in.Params.Members
	switch in.Kind {
	case "crash", "crash-replace":
		return need(len(log.all("kill")) == 1 && len(in.Partitions) > 0, "no owner was killed")
	case "deploy-surge", "deploy-stop", "migration", "static":
		return need(stops == size && len(log.all("start")) == 2*size, "not every member was replaced")
	case "autoscaling", "streams":
		return need(stops > 0 && len(log.all("assigned").processes()) == size+stops, "it did not scale out and in")
	case "bursts":
		var all []string
		for p := range owners {
			all = append(all, p)
		}
		// A commit interval's worth is never committed.
		offsets, usual := log.all("offsets"), 10*in.Params.Rate*float64(partitions)
		return need(float64(offsets[0].lag(all)) > usual && float64(offsets.last().lag(all)) <= usual,
			"no backlog came, or it was not worked off")
	case "transactions":
		aborted := func(e entry) bool { return e.Text == "aborted" }
		return need(slices.ContainsFunc(log.all("transaction"), aborted), "nothing was aborted")
	}
	return nil
}

func (e entry) lag(partitions []string) (sum int64) {
	for _, p := range partitions {
		sum += e.Lags[p]
	}
	return sum
}

func need(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}
