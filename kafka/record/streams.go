package record

import (
	"slices"

	"partiscope/kafka/group"
)

// This file has the part of the format that only streams groups need.

type topology struct {
	Epoch         int32         `json:"epoch,omitempty"`
	Subtopologies map[text]text `json:"subtopologies,omitempty"`
}

type thread struct {
	Process       text  `json:"process,omitempty"`
	Endpoint      text  `json:"endpoint,omitempty"`
	TopologyEpoch int32 `json:"topology_epoch,omitempty"`
	Tasks         tasks `json:"tasks"`
	Target        tasks `json:"target"`
}

type tasks struct {
	Active  partitions `json:"active,omitempty"`
	Standby partitions `json:"standby,omitempty"`
	Warmup  partitions `json:"warmup,omitempty"`
}

// ofShareOrStreams reports whether the input has their assignments or offsets, which a
// release that reads only version 2 would take for a consumer group's.
func ofShareOrStreams(in group.Input) bool {
	return in.Setup != nil && (in.Setup.Shares() || in.Setup.NextMode == group.ModeShare) ||
		in.Poll != nil && in.Poll.Epoch > 0 && (in.Poll.Speaks() == group.ShareProtocol || in.Poll.Speaks() == group.StreamsProtocol) ||
		in.Offsets != nil && slices.ContainsFunc(in.Offsets.Partitions, func(p group.PartitionOffsets) bool { return p.Share.Listed })
}

func encodeTopology(t *group.Topology) *topology {
	if t == nil {
		return nil
	}
	out := &topology{Epoch: t.Epoch, Subtopologies: map[text]text{}}
	for topic, id := range t.Subtopologies {
		out.Subtopologies[textOf(topic)] = textOf(id)
	}
	return out
}

func (t *topology) decode() *group.Topology {
	if t == nil {
		return nil
	}
	out := &group.Topology{Epoch: t.Epoch, Subtopologies: map[string]string{}}
	for topic, id := range t.Subtopologies {
		out.Subtopologies[topic.raw()] = id.raw()
	}
	return out
}

func encodeThread(t *group.Thread) *thread {
	if t == nil {
		return nil
	}
	return &thread{textOf(t.Process), textOf(t.Endpoint), t.TopologyEpoch, encodeTasks(t.Tasks), encodeTasks(t.Target)}
}

func (t *thread) decode() *group.Thread {
	if t == nil {
		return nil
	}
	return &group.Thread{
		Process: t.Process.raw(), Endpoint: t.Endpoint.raw(), TopologyEpoch: t.TopologyEpoch, Tasks: t.Tasks.decode(), Target: t.Target.decode(),
	}
}

func encodeTasks(t group.Tasks) tasks {
	return tasks{encodePartitions(t.Active), encodePartitions(t.Standby), encodePartitions(t.Warmup)}
}

func (t tasks) decode() group.Tasks {
	return group.Tasks{Active: t.Active.decode(), Standby: t.Standby.decode(), Warmup: t.Warmup.decode()}
}
