package input

import (
	"maps"
	"slices"
	"strconv"
)

// A streams group (KIP-1071) assigns tasks to threads. A task is one partition number of all
// the topics that a subtopology reads. Standby and warm-up tasks only keep a copy of its state.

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

// Role returns the role in which t has a task, or RoleNone.
func (t Tasks) Role(task Task) Role {
	for _, role := range Roles {
		if _, found := slices.BinarySearch(t.In(role)[task.Subtopology], task.Partition); found {
			return role
		}
	}
	return RoleNone
}

// Same reports whether both have the same tasks in each role.
func (t Tasks) Same(other Tasks) bool {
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
		t.Tasks.Same(other.Tasks) && t.Target.Same(other.Target)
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
func (t *Topology) TaskOf(tp TopicPartition) (Task, bool) {
	if t == nil {
		return Task{}, false
	}
	subtopology, read := t.Subtopologies[tp.Topic]
	return Task{subtopology, tp.Partition}, read
}
