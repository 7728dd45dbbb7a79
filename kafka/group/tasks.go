package group

import (
	"slices"
	"strings"

	"partiscope/kafka/input"
)

// This file is for streams groups (KIP-1071). Their members are threads, which are
// assigned tasks. A task is one partition number of all the topics that a subtopology
// reads, so a member owns the partitions of its active tasks, and those move as under
// KIP-848. Standby and warm-up tasks only keep a copy of a task's state.

// TaskOf returns the task that reads a partition, if this is a streams group.
func (g *Group) TaskOf(tp input.TopicPartition) (input.Task, bool) {
	if g.lastPoll == nil {
		return input.Task{}, false
	}
	return g.lastPoll.Topology.TaskOf(tp)
}

// Role is the member's part in the task that reads a partition.
func (m *Member) Role(tp input.TopicPartition) input.Role {
	if m.Thread != nil {
		if task, read := m.group.TaskOf(tp); read {
			return m.Thread.Tasks.Role(task)
		}
	}
	return input.RoleNone
}

// TaskChange is the part of an Event that tells of tasks in which a member's role changed.
type TaskChange struct {
	Process string     `json:"process"`
	Tasks   []string   `json:"tasks"`
	Role    input.Role `json:"role"`
	// Was is empty at the first look.
	Was input.Role `json:"was,omitempty"`
	// From is the member that last ran tasks which have become active, if it is another.
	From        string `json:"from,omitempty"`
	FromProcess string `json:"from_process,omitempty"`
}

func (c *TaskChange) words() string {
	noun := "task "
	if len(c.Tasks) > 1 {
		noun = "tasks "
	}
	tasks := noun + strings.Join(c.Tasks, ", ")
	text := "gets " + c.Role.Words() + " " + tasks
	switch {
	case c.Was == "":
		return "has " + c.Role.Words() + " " + tasks
	case c.Role == input.RoleNone:
		return "gives up " + c.Was.Words() + " " + tasks
	case c.Was != input.RoleNone:
		text = "turns " + c.Was.Words() + " " + tasks + " " + c.Role.Words()
	}
	if c.From != "" {
		text += ", taking over from " + c.From
	}
	return text
}

// runner is the member that last had a task as an active one.
type runner struct{ label, process string }

// followTasks takes over the tasks in a reply, and tells what has changed since the last.
func (g *Group) followTasks(seen []sighting, first bool) {
	threads := make(map[*Member]*input.Thread, len(seen))
	for _, s := range seen {
		threads[s.Member] = s.polled.Thread
	}
	var told []Event
	for _, m := range g.Members {
		before, after := m.Thread, threads[m]
		if after == nil && before != nil { // it has left, but is still of that process
			after = &input.Thread{Process: before.Process, Endpoint: before.Endpoint, TopologyEpoch: before.TopologyEpoch}
		}
		if m.Thread = after; !first && !before.Assigned().Same(after.Assigned()) {
			told = append(told, g.taskEvents(m, before.Assigned())...)
		}
	}
	// What one member gave up is told before what the next one got.
	for _, gains := range []bool{false, true} {
		for _, e := range told {
			if gains == (e.Role != input.RoleNone && e.Was != input.RoleActive) {
				g.emitFor(g.Member(e.Member), e)
			}
		}
	}
	for _, s := range seen {
		for _, task := range s.Thread.Assigned().List(input.RoleActive) {
			if g.runners == nil {
				g.runners = map[input.Task]runner{}
			}
			g.runners[task] = runner{s.Label, s.Thread.Process}
		}
	}
}

// taskEvents has one event for each set of m's tasks that have changed alike.
func (g *Group) taskEvents(m *Member, before input.Tasks) (events []Event) {
	add := func(task input.Task, change TaskChange) {
		if last, ran := g.runners[task]; ran && change.Role == input.RoleActive && last.label != m.Label {
			change.From, change.FromProcess = last.label, last.process
		}
		at := slices.IndexFunc(events, func(e Event) bool { return e.Role == change.Role && e.Was == change.Was && e.From == change.From })
		if change.Process = m.Thread.Process; at < 0 {
			at, events = len(events), append(events, Event{Type: EventTasks, Member: m.Label, TaskChange: &change, Source: Inferred})
		}
		events[at].Tasks = append(events[at].Tasks, task.String())
	}
	for _, role := range input.Roles {
		for _, task := range before.List(role) {
			if m.Thread.Tasks.Role(task) == input.RoleNone {
				add(task, TaskChange{Role: input.RoleNone, Was: role})
			}
		}
		for _, task := range m.Thread.Tasks.List(role) {
			if was := before.Role(task); was != role {
				add(task, TaskChange{Role: role, Was: was})
			}
		}
	}
	return events
}

// introduceTasks tells of the tasks that a member had at the first look.
func (g *Group) introduceTasks(m *Member) {
	for _, role := range input.Roles {
		if tasks := m.Thread.Assigned(); tasks.In(role).Len() > 0 {
			g.emitFor(m, Event{Type: EventTasks, TaskChange: &TaskChange{Process: m.Thread.Process, Tasks: tasks.Names(role), Role: role}, Source: Inferred})
		}
	}
}
