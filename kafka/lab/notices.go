package lab

import (
	"cmp"
	"fmt"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file tells the user of settings that do not apply as given.

// warnOfBrokersTiming says so if settings were given that members in this mode cannot have.
func (e *environment) warnOfBrokersTiming(mode input.Mode) {
	given, broker := e.config.Consumers, e.features.timing
	if mode.Protocol() != input.Consumer || given.SessionTimeout+given.HeartbeatInterval == 0 {
		return
	}
	figures := ""
	if broker.session > 0 && broker.heartbeat > 0 {
		figures = fmt.Sprintf(" (%s and %s)", broker.session, broker.heartbeat)
	}
	e.reporter.notice("Under KIP-848 the broker sets the session timeout and the heartbeat interval%s, so yours do not apply.", figures)
}

// warnOfUnfairTiming says so if a comparison's KIP-848 group runs on other timings than
// the classic ones, as it does on a stock broker.
func (e *environment) warnOfUnfairTiming(ours timing) {
	broker := e.features.timing
	classic := group.Timing{Heartbeat: ours.heartbeat, Session: ours.session}
	if why := classic.Unlike(group.Timing{Heartbeat: broker.heartbeat, Session: broker.session}); e.config.Compare && why != "" {
		e.reporter.notice("The timings are unfair: %s. The broker sets those of KIP-848.", why)
	}
}

// warnOfUnusedSettings names the settings that were given, and that share consumers run without.
func (e *environment) warnOfUnusedSettings(plan Group) {
	given := e.config.Consumers
	var unused []string
	for _, setting := range []struct {
		name string
		set  bool
	}{
		{"instance ids", plan.Static},
		{"commit before", cmp.Or(plan.Commit, given.Commit) == CommitBefore},
		{"commit interval", given.CommitInterval > 0},
		{"poll interval", given.MaxPollInterval > 0},
		{"session timeout", given.SessionTimeout > 0},
		{"heartbeat interval", given.HeartbeatInterval > 0},
	} {
		if setting.set {
			unused = append(unused, setting.name)
		}
	}
	if len(unused) > 0 {
		e.reporter.notice("Share consumers here run without your %s: they acknowledge each record, and the broker sets their timeouts.",
			text.Names(unused, "settings"))
	}
}
