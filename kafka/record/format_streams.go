package record

import "partiscope/kafka/input"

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

func encodeTopology(t *input.Topology) *topology {
	if t == nil {
		return nil
	}
	out := &topology{Epoch: t.Epoch, Subtopologies: map[text]text{}}
	for topic, id := range t.Subtopologies {
		out.Subtopologies[textOf(topic)] = textOf(id)
	}
	return out
}

func (t *topology) decode() *input.Topology {
	if t == nil {
		return nil
	}
	out := &input.Topology{Epoch: t.Epoch, Subtopologies: map[string]string{}}
	for topic, id := range t.Subtopologies {
		out.Subtopologies[topic.raw()] = id.raw()
	}
	return out
}

func encodeThread(t *input.Thread) *thread {
	if t == nil {
		return nil
	}
	return &thread{textOf(t.Process), textOf(t.Endpoint), t.TopologyEpoch, encodeTasks(t.Tasks), encodeTasks(t.Target)}
}

func (t *thread) decode() *input.Thread {
	if t == nil {
		return nil
	}
	return &input.Thread{
		Process: t.Process.raw(), Endpoint: t.Endpoint.raw(), TopologyEpoch: t.TopologyEpoch, Tasks: t.Tasks.decode(), Target: t.Target.decode(),
	}
}

func encodeTasks(t input.Tasks) tasks {
	return tasks{encodePartitions(t.Active), encodePartitions(t.Standby), encodePartitions(t.Warmup)}
}

func (t tasks) decode() input.Tasks {
	return input.Tasks{Active: t.Active.decode(), Standby: t.Standby.decode(), Warmup: t.Warmup.decode()}
}
