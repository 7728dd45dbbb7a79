package lesson

import (
	"cmp"
	"errors"
	"math"

	"partiscope/kafka/lab"
)

// This file reads the steps that poison a group, and those that an operator takes.

func (c *validator) poison(v value) []lab.Action {
	a := lab.Action{Kind: lab.Poison}
	v.fields("partitions", c.topicField(&a), field{"partitions", func(v value) {
		if a.Partitions = c.partitions(v, a.Topic); a.Partitions == nil {
			v.check(errors.New("want partitions such as 2 or [0, 1]"))
		}
	}})
	c.poisoned = true
	return []lab.Action{a}
}

func (c *validator) cure(v value) []lab.Action {
	a := lab.Action{Kind: lab.Cure}
	v.fields("group", c.groupField(&a))
	if !c.poisoned {
		v.fail("cure: no step before this one sends a poison message")
	}
	c.needMembers(v, a.Group)
	return []lab.Action{a}
}

func (c *validator) roll(v value) []lab.Action {
	a := lab.Action{Kind: lab.Roll}
	v.fields("mode", c.groupField(&a), field{"mode", func(v value) { a.Mode = choose(v, "mode", lab.AllModes) }}, assignorField(&a),
		field{"member", func(v value) { a = c.onMember(v, a, v.word()) }},
	)
	c.needMembers(v, a.Group)
	return []lab.Action{a}
}

func (c *validator) needMembers(v value, group string) {
	if len(c.running(cmp.Or(group, c.groups[0]))) == 0 {
		v.fail("%s: no member is running here", v.key)
	}
}

func (c *validator) reset(v value) []lab.Action {
	a := lab.Action{Kind: lab.Reset}
	given := 0
	v.fields("to", c.groupField(&a), c.topicField(&a), c.partitionsField(&a),
		field{"to", func(v value) {
			text, _ := v.scalar()
			var err error
			a.From, a.Shift, err = lab.ParseReset(text)
			v.check(err)
			given++
		}},
		field{"shift", func(v value) {
			if a.Shift = int64(v.number(-math.MaxInt32, math.MaxInt32)); a.Shift == 0 {
				v.check(errors.New("want a number of messages such as 1 or -10"))
			}
			given++
		}},
	)
	if given != 1 {
		v.fail("reset takes either to (earliest, latest or an offset) or shift")
	}
	if running := c.running(cmp.Or(a.Group, c.groups[0])); len(running) > 0 && !c.runningUnknown {
		v.fail("Kafka lets a group's offsets be set only while it has no members: stop %s first", running[0].name)
	}
	return []lab.Action{a}
}
