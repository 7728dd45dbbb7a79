package group

// The kinds here are derived from an input's fields, so that a recording of any
// age has them.

// RunKind says who runs the groups, and so what can be done to them.
type RunKind string

// The kinds of run, spelled as their commands. A lesson is a RunPlay or a
// RunCompare, and a replay has the kind of the run that was recorded.
const (
	// RunWatch observes a group that others run.
	RunWatch RunKind = "watch"
	// RunPlay has members of its own, which report their callbacks.
	RunPlay RunKind = "play"
	// RunCompare is a RunPlay that does every action to all its groups alike.
	RunCompare RunKind = "compare"
)

// Kind is the kind of the run.
func (s Setup) Kind() RunKind {
	switch {
	case s.Mode == "":
		return RunWatch
	case s.Compare:
		return RunCompare
	}
	return RunPlay
}

// ChangingMode reports whether the members are stopping for a change of mode.
func (s Setup) ChangingMode() bool { return s.NextMode != "" }

// NoGroup stands where a group's name would, for what belongs to no group: the
// offsets of the logs, and the messages of a reader.
const NoGroup = ""

// OffsetsKind says what an Offsets is about.
type OffsetsKind string

// The kinds of Offsets.
const (
	// GroupOffsets has one group's commits, and the logs that they are on.
	GroupOffsets OffsetsKind = "group"
	// LogOffsets has the starts and ends of all the playground's logs.
	LogOffsets OffsetsKind = "logs"
)

// Kind says what the offsets are about.
func (o Offsets) Kind() OffsetsKind {
	if o.Group == NoGroup {
		return LogOffsets
	}
	return GroupOffsets
}
