package group

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// This file is for streams groups (KIP-1071). Their members are threads, which are
// assigned tasks. A task is one partition number of all the topics that a subtopology
// reads, so a member owns the partitions of its active tasks, and those move as under
// KIP-848. Standby and warm-up tasks only keep a copy of a task's state.

// Role is the part that a member has in a task.
type Role string

// The roles, spelled as in JSON.
const (
	RoleActive  Role = "active"
	RoleStandby Role = "standby"
	RoleWarmup  Role = "warmup"
	RoleNone    Role = "none"
)

// Roles are those that a member can be assigned, in Kafka's order.
var Roles = []Role{RoleActive, RoleStandby, RoleWarmup}

// Words is the role for people.
func (r Role) Words() string {
	if r == RoleWarmup {
		return "warm-up"
	}
	return string(r)
}

// Task names one task.
type Task struct {
	Subtopology string
	Partition   int32
}

// String is the task as Streams logs it, such as 0_3.
func (t Task) String() string { return t.Subtopology + "_" + strconv.Itoa(int(t.Partition)) }

// Tasks are a member's tasks in each role. Subtopologies stand in place of topics.
type Tasks struct{ Active, Standby, Warmup Partitions }

// In returns those in one role.
func (t Tasks) In(role Role) Partitions {
	switch role {
	case RoleActive:
		return t.Active
	case RoleStandby:
		return t.Standby
	case RoleWarmup:
		return t.Warmup
	}
	return nil
}

// Len counts the tasks in all roles.
func (t Tasks) Len() int { return t.Active.Len() + t.Standby.Len() + t.Warmup.Len() }

// List returns the tasks in one role, in order.
func (t Tasks) List(role Role) []Task {
	var list []Task
	for _, tp := range t.In(role).Sorted() {
		list = append(list, Task{tp.Topic, tp.Partition})
	}
	return list
}

// Names is List as text. It is never nil.
func (t Tasks) Names(role Role) []string {
	names := []string{}
	for _, task := range t.List(role) {
		names = append(names, task.String())
	}
	return names
}

// Role returns the part that they give in a task.
func (t Tasks) Role(task Task) Role {
	for _, role := range Roles {
		if _, found := slices.BinarySearch(t.In(role)[task.Subtopology], task.Partition); found {
			return role
		}
	}
	return RoleNone
}

func (t Tasks) same(other Tasks) bool {
	return !slices.ContainsFunc(Roles, func(role Role) bool { return !maps.EqualFunc(t.In(role), other.In(role), slices.Equal) })
}

// Thread is what the broker says of a member of a streams group.
type Thread struct {
	// Process is the id that the threads of one instance have in common, and Endpoint
	// its application.server, if it has one.
	Process, Endpoint string
	TopologyEpoch     int32
	Tasks, Target     Tasks
}

func (t *Thread) same(other *Thread) bool {
	if t == nil || other == nil {
		return t == other
	}
	return t.Process == other.Process && t.Endpoint == other.Endpoint && t.TopologyEpoch == other.TopologyEpoch &&
		t.Tasks.same(other.Tasks) && t.Target.same(other.Target)
}

// Assigned is the thread's tasks, and none if there is no thread.
func (t *Thread) Assigned() Tasks {
	if t == nil {
		return Tasks{}
	}
	return t.Tasks
}

// Wanted is the thread's target, and none if there is no thread.
func (t *Thread) Wanted() Tasks {
	if t == nil {
		return Tasks{}
	}
	return t.Target
}

// Topology says which topics a streams group's tasks read.
type Topology struct {
	Epoch int32
	// Subtopologies has the subtopology of each source and repartition topic.
	Subtopologies map[string]string
}

func (t *Topology) same(other *Topology) bool {
	if t == nil || other == nil {
		return t == other
	}
	return t.Epoch == other.Epoch && maps.Equal(t.Subtopologies, other.Subtopologies)
}

// TaskOf returns the task that reads a partition, if there is one.
func (t *Topology) TaskOf(tp TP) (Task, bool) {
	if t == nil {
		return Task{}, false
	}
	subtopology, read := t.Subtopologies[tp.Topic]
	return Task{subtopology, tp.Partition}, read
}

// TaskOf returns the task that reads a partition, if this is a streams group.
func (g *Group) TaskOf(tp TP) (Task, bool) {
	if g.lastPoll == nil {
		return Task{}, false
	}
	return g.lastPoll.Topology.TaskOf(tp)
}

// Role is the member's part in the task that reads a partition.
func (m *Member) Role(tp TP) Role {
	if m.Thread != nil {
		if task, read := m.group.TaskOf(tp); read {
			return m.Thread.Tasks.Role(task)
		}
	}
	return RoleNone
}

// TaskChange is the part of an Event that tells of tasks in which a member's role changed.
type TaskChange struct {
	Process string   `json:"process"`
	Tasks   []string `json:"tasks"`
	Role    Role     `json:"role"`
	// Was is empty at the first look.
	Was Role `json:"was,omitempty"`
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
	case c.Role == RoleNone:
		return "gives up " + c.Was.Words() + " " + tasks
	case c.Was != RoleNone:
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
	threads := make(map[*Member]*Thread, len(seen))
	for _, s := range seen {
		threads[s.Member] = s.polled.Thread
	}
	var told []Event
	for _, m := range g.Members {
		before, after := m.Thread, threads[m]
		if after == nil && before != nil { // it has left, but is still of that process
			after = &Thread{Process: before.Process, Endpoint: before.Endpoint, TopologyEpoch: before.TopologyEpoch}
		}
		if m.Thread = after; !first && !before.Assigned().same(after.Assigned()) {
			told = append(told, g.taskEvents(m, before.Assigned())...)
		}
	}
	// What one member gave up is told before what the next one got.
	for _, gains := range []bool{false, true} {
		for _, e := range told {
			if gains == (e.Role != RoleNone && e.Was != RoleActive) {
				g.emitFor(g.Member(e.Member), e)
			}
		}
	}
	for _, s := range seen {
		for _, task := range s.Thread.Assigned().List(RoleActive) {
			if g.runners == nil {
				g.runners = map[Task]runner{}
			}
			g.runners[task] = runner{s.Label, s.Thread.Process}
		}
	}
}

// taskEvents has one event for each set of m's tasks that have changed alike.
func (g *Group) taskEvents(m *Member, before Tasks) (events []Event) {
	add := func(task Task, change TaskChange) {
		if last, ran := g.runners[task]; ran && change.Role == RoleActive && last.label != m.Label {
			change.From, change.FromProcess = last.label, last.process
		}
		at := slices.IndexFunc(events, func(e Event) bool { return e.Role == change.Role && e.Was == change.Was && e.From == change.From })
		if change.Process = m.Thread.Process; at < 0 {
			at, events = len(events), append(events, Event{Type: EventTasks, Member: m.Label, TaskChange: &change, Source: Inferred})
		}
		events[at].Tasks = append(events[at].Tasks, task.String())
	}
	for _, role := range Roles {
		for _, task := range before.List(role) {
			if m.Thread.Tasks.Role(task) == RoleNone {
				add(task, TaskChange{Role: RoleNone, Was: role})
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
	for _, role := range Roles {
		if tasks := m.Thread.Assigned(); tasks.In(role).Len() > 0 {
			g.emitFor(m, Event{Type: EventTasks, TaskChange: &TaskChange{Process: m.Thread.Process, Tasks: tasks.Names(role), Role: role}, Source: Inferred})
		}
	}
}
