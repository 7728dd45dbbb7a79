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
	if watched := log.all("end").last().T - log.all("watch").last().T; in.Slowness > mostSlowness*watched {
		return fmt.Errorf("the machine was starved: the broker was slow to answer for %.0f s", in.Slowness)
	}
	if failed := log.all("failed"); len(failed) > 0 && in.Kind != "fenced" {
		return fmt.Errorf("%s failed: %s", failed[0].Process, failed[0].Text)
	}
	if err := noneDropped(log); err != nil && in.Kind != frozenBroker {
		return err
	}
	offsets := log.all("offsets")
	if len(offsets) == 0 {
		return errors.New("the log has no offsets")
	}
	seen := log.where(func(e entry) bool { return e.T >= 0 })
	switch in.Kind {
	case "poison":
		if owners := seen.all("hang", "resumed").processes(); len(owners) < 2 {
			return fmt.Errorf("the poison hung only %v", owners)
		}
		return commitStands(in, log)
	case "poison-fails":
		if failed := seen.all("rejected").processes(); len(failed) != in.Params.Members || len(log.owners()) > 0 {
			return fmt.Errorf("the poison failed only %v", failed)
		}
		return commitStands(in, log)
	case "poison-throws":
		return errors.Join(commitStands(in, log), need(len(seen.all("error")) >= 2, "fewer than 2 consumers gave up"))
	case "undecodable", "paused", "parallel":
		if met := log.all("rejected", "parked").processes(); len(met) != 1 {
			return fmt.Errorf("the poison was met by %v", met)
		}
		if log.all("assigned").last().T > in.FaultT {
			return errors.New("the group rebalanced")
		}
		return commitStands(in, log)
	case "cron":
		return drainedEachTime(in, log)
	case "slower":
		// Half of what should be left after 100 s.
		least := 50 * in.Params.Rate * float64(len(in.Partitions)) * (1 - 1/in.Params.Overload)
		return need(float64(offsets.last().lag(in.Partitions)) >= least, "the lag did not grow")
	case "crash-loop":
		return need(len(seen.all("kill")) == crashLoopDeaths, "it did not die each time")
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

// noneDropped refuses a run in which the broker dropped a healthy member, as it does on a starved machine.
func noneDropped(log journal) error {
	for _, e := range log.all("lost") {
		// Java calls it a loss when it is closed in the middle of a rebalance.
		closing := log.of(e.Process).until(e.T).all("start", "stop").last().What == "stop"
		if len(e.Partitions) > 0 && !closing && !log.faulty(e.Process, e.T, e.T) {
			return fmt.Errorf("healthy %s lost its partitions at %.1f s", e.Process, e.T)
		}
	}
	// Sarama and aiokafka do not tell a loss from a revocation, but they come back under a new id.
	for _, process := range log.all("member_id").processes() {
		own := log.of(process)
		if len(own.all("member_id")) > len(own.all("start")) && len(own.all("hang", "rejected", "freeze", "duplicate")) == 0 {
			return fmt.Errorf("healthy %s had to join anew", process)
		}
	}
	return nil
}

func commitStands(in incident, log journal) error {
	commit, known := log.all("offsets").last().Commits[in.Partitions[0]]
	return errors.Join(need(known, "the poison's partition has no commit"),
		need(commit <= log.all("poison").last().Offset, "the commit passed the poison"))
}

// drainedEachTime is for a job, whose offsets are noted after each run.
func drainedEachTime(in incident, log journal) error {
	if runs := len(log.all("closed")); runs != 1+cronRuns {
		return fmt.Errorf("the job ran %d times", runs)
	}
	partitions := in.Params.Topics[0].partitions()
	for _, e := range log.all("offsets")[:1+cronRuns] {
		// More than 15 s of traffic cannot have come while it closed.
		if len(e.Commits) < len(partitions) || float64(e.lag(partitions)) > 15*in.Params.Rate*float64(len(partitions)) {
			return fmt.Errorf("the run that ended at %.0f s left a backlog", e.T)
		}
	}
	return nil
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
	case "freeze":
		return need(len(log.of(in.Guilty[0]).all("member_id")) > 1, "the frozen member was not dropped, or did not return")
	case frozenBroker:
		return need(log.all("recovery").last().Text == log.all("coordinator").last().Text, "another broker was frozen")
	case "shrink":
		return need(stops == 1, "no member left")
	case "skip":
		return need(len(log.all("skipped")) == 2, "the two records were not skipped")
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
	case "transactions", "many-transactions":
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
