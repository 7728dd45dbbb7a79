package lesson_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/kafka/testwait"
	"partiscope/model/lesson"
)

func TestSettingsOfMembersAndKeysAreRead(t *testing.T) {
	config, err := parse(t, `
Max Poll Interval: 1m
session-timeout: 10
heartbeat_interval: 3 s
commit_interval: 500ms
commit: After
keys: {count: 20, hot: 90%}
steps: [add]`).Config(lesson.Choice{})
	want := lab.Consumers{
		MaxPollInterval: time.Minute, SessionTimeout: 10 * time.Second, HeartbeatInterval: 3 * time.Second,
		CommitInterval: 500 * time.Millisecond, Commit: lab.CommitAfter,
	}
	if err != nil || config.Consumers != want || config.Keys != (lab.Keys{Count: 20, Hot: 0.9}) {
		t.Errorf("got %+v and %+v (%v)", config.Consumers, config.Keys, err)
	}
}

func TestAResetsSignMakesItAShift(t *testing.T) {
	for text, want := range map[string]string{
		"3": "3 0", "+3": " 3", "-3": " -3", "{shift: 3}": " 3", "{to: earliest}": "beginning 0", "Latest": "end 0",
	} {
		a := parse(t, "steps:\n- reset: "+text).Steps[0].Actions[0]
		if got := fmt.Sprint(a.From, " ", a.Shift); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWrongSettingsAndOperationsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"session_timeout: 2s\nheartbeat_interval: 3s":      "line 2: the heartbeat interval (3s) must be shorter than the session timeout (2s)",
		"max_poll_interval: 500ms":                         "line 1: the max poll interval (500ms) is also the rebalance timeout",
		"work_time: 1s\nmax_poll_interval: 1s":             "line 2: the max poll interval (1s) must be longer than the work time",
		"max_poll_interval: 300000":                        "want at most 30m0s",
		"max.poll.interval.ms: 3000":                       "as in max_poll_interval: 3s",
		"commit: before\ncommit_interval: 1s":              "line 2: a commit interval has no use",
		"commit: befor":                                    "did you mean before?",
		"keys: {hot: 0.9}":                                 "a hot key needs at least 2 keys",
		"keys: {count: 20, hot: 90}":                       "such as 0.9 or 90%",
		"keys: {count: 2, hot: 0.1}":                       "would not be hot",
		"steps:\n- poison: 5":                              "line 2: topic numbers has no partition 5",
		"steps:\n- add\n- cure":                            "line 3: cure: no step before this one sends a poison message",
		"steps:\n- roll":                                   "line 2: roll: no member is running here",
		"steps:\n- add\n- roll: {assignor: sticky}":        "an assignor needs its mode",
		"steps:\n- add\n- reset: earliest":                 "line 3: Kafka lets a group's offsets be set only while it has no members: stop A first",
		"steps:\n- reset":                                  "reset takes either to",
		"steps:\n- reset: {to: 1, shift: 1}":               "reset takes either to",
		"steps:\n- reset: yesterday":                       "want earliest, latest, an offset",
		"steps:\n- add\n- expect: {member: A, skipped: 0}": "skipped is for a group",
	} {
		if _, err := lesson.Parse("test.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnIncidentAndItsRemedies(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	scenario := parse(t, `
topics: {jobs: 1}
rate: 0
revoke_time: 0
max_poll_interval: 3s
steps:
  - produce: {key: k, value: first}
  - poison
  - add: A
  - expect: {member: A, status: expired}
  - stop: A
  - reset: 2
  - expect: {skipped: {min: 1}}
  - reset: earliest
  - add: A
  - expect: {member: A, status: stuck}
  - cure
  - roll: cooperative
  - expect: {counts: [1], lag: 0, skipped: 1, out_of_order: 0}
  - say: "{skipped} skipped, {out_of_order} out of order"
`)
	o := passes(t, scenario, lesson.Choice{})
	if got := fmt.Sprint(o.told(group.EventSay)); got != "[» 1 skipped, 0 out of order]" {
		t.Errorf("got %s", got)
	}
}
