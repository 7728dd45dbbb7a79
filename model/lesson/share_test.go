package lesson_test

import (
	"fmt"
	"strings"
	"testing"

	"partiscope/kafka/input"
	"partiscope/model/lesson"
)

func TestWhatDoesNotApplyToAShareGroupIsRefusedBeforeTheStart(t *testing.T) {
	for text, want := range map[string]string{
		"static: true\nsteps:\n- add":                               "a share group has no static members",
		"commit: before\nsteps:\n- add":                             "a share group has no commit to send",
		"steps:\n- add\n- static: true":                             "line 3: a share group has no static members",
		"steps:\n- add\n- roll: consumer":                           "line 3: Kafka cannot turn a consumer group into a share group, or back",
		"steps:\n- add_group: {name: b, commit: before}":            "line 2: a share group has no commit to send",
		"steps:\n- add\n- expect: {leader: A}":                      "line 3: leader does not apply in mode share",
		"steps:\n- add\n- expect: {not_sent: JoinGroup}":            "line 3: not_sent does not apply in mode share",
		"steps:\n- mode: next\n- expect: {redelivered: 0}":          "line 3: redelivered is for mode share",
		"steps:\n- mode: next\n- static: true\n- expect: {idle: 0}": "<nil>",
	} {
		if _, err := parse(t, text).Config(lesson.Choice{Mode: input.ModeShare}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyTheLessonOnShareGroupsRunsAsOne(t *testing.T) {
	lessons, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	var fitting []string
	for _, l := range lessons {
		if _, err := l.Config(lesson.Choice{Mode: input.ModeShare}); err == nil {
			fitting = append(fitting, l.Name)
		}
	}
	equal(t, "lessons", fitting, []string{find(t, "21").Name})
}
