package group

import (
	"maps"
	"slices"
	"strings"

	"partiscope/kafka/input"
)

// taskTracker tells how the tasks of a streams group (KIP-1071) move. A member owns the
// partitions of its active tasks, and ownership follows those as it does under KIP-848.
type taskTracker struct {
	runners map[input.Task]runner

	status  *status
	members *memberList
}

func (tt *taskTracker) unshare() { tt.runners = maps.Clone(tt.runners) }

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

// follow takes over the tasks in a poll, and tells what has changed since the last.
func (tt *taskTracker) follow(seen []listedMember, first bool) {
	threads := make(map[*Member]*input.Thread, len(seen))
	for _, s := range seen {
		threads[s.Member] = s.polled.Thread
	}
	var told []Event
	for _, m := range tt.members.Members {
		before, after := m.Thread, threads[m]
		if after == nil && before != nil { // it has left, but is still of that process
			after = &input.Thread{Process: before.Process, Endpoint: before.Endpoint, TopologyEpoch: before.TopologyEpoch}
		}
		if m.Thread = after; !first && !before.Assigned().Same(after.Assigned()) {
			told = append(told, tt.taskEvents(m, before.Assigned())...)
		}
	}
	// What one member gave up is told before what the next one got.
	for _, gains := range []bool{false, true} {
		for _, e := range told {
			if gains == (e.Role != input.RoleNone && e.Was != input.RoleActive) {
				tt.status.emitFor(tt.members.Member(e.Member), e)
			}
		}
	}
	for _, s := range seen {
		for _, task := range s.Thread.Assigned().List(input.RoleActive) {
			if tt.runners == nil {
				tt.runners = map[input.Task]runner{}
			}
			tt.runners[task] = runner{s.Label, s.Thread.Process}
		}
	}
}

// taskEvents has one event for each set of m's tasks that have changed alike.
func (tt *taskTracker) taskEvents(m *Member, before input.Tasks) (events []Event) {
	add := func(task input.Task, change TaskChange) {
		if last, ran := tt.runners[task]; ran && change.Role == input.RoleActive && last.label != m.Label {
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

// emitInitialState tells of the tasks that a member had at the first look.
func (tt *taskTracker) emitInitialState(m *Member) {
	for _, role := range input.Roles {
		if tasks := m.Thread.Assigned(); tasks.In(role).Len() > 0 {
			tt.status.emitFor(m, Event{Type: EventTasks, TaskChange: &TaskChange{Process: m.Thread.Process, Tasks: tasks.Names(role), Role: role}, Source: Inferred})
		}
	}
}
