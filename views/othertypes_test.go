package views

import (
	"testing"
	"time"

	"partiscope/kafka/input"
)

func watching(name string) *scene {
	s := &scene{}
	s.feed(0, input.Timed{Input: &input.Setup{
		Broker: "kafka:9092", Group: name, Began: time.Date(2026, 3, 1, 2, 30, 0, 0, time.UTC), Interval: 100 * ms, OffsetsInterval: time.Second,
	}})
	return s
}

// sharing is a share group in which w4 has just joined, and w1 has given a partition up.
func sharing() *scene {
	s := watching("workers")
	poll := func(epoch int32, assignments ...[]int32) {
		p := &input.Poll{Group: "workers", Asked: s.now, State: input.StateStable, ProtocolType: input.TypeShare, Assignor: "simple", Epoch: epoch, AssignmentEpoch: epoch}
		for i, assigned := range assignments {
			name := "w" + string(rune('1'+i))
			p.Members = append(p.Members, input.PolledMember{
				ID: name, ClientID: name, Epoch: epoch, Topics: []string{"jobs"}, Assigned: input.Partitions{"jobs": assigned},
			})
		}
		s.feed(ms, input.Timed{Input: p})
	}
	for second := range int64(20) {
		poll(1, []int32{0, 1}, []int32{0}, []int32{1})
		offsets := &input.Offsets{Group: "workers"}
		for i, tp := range partitionsOf("jobs", 2) {
			offsets.Partitions = append(offsets.Partitions, input.PartitionOffsets{
				TopicPartition: tp, Committed: input.Known(10 * second), End: input.Known(10*second + 9),
				Share: input.ShareOffsets{Listed: true, Lag: input.Offset{N: 2, Known: i == 0}},
			})
		}
		s.feed(900*ms, input.Timed{Input: offsets})
	}
	poll(2, []int32{0}, []int32{0}, []int32{1}, []int32{1})
	return s
}

// streaming is a streams group of two processes. One thread warms up a task of another's.
func streaming(name func(kind string, n int) string) *scene {
	s, topic, id := watching("counts"), name("topic", 0), name("sub", 0)
	poll := &input.Poll{
		Group: "counts", State: input.StateStable, ProtocolType: input.TypeStreams, Assignor: "sticky", Epoch: 4, AssignmentEpoch: 4,
		Topology: &input.Topology{Subtopologies: map[string]string{topic: id}},
	}
	of := func(numbers ...int32) input.Partitions { return input.Partitions{id: numbers} }
	for i, tasks := range []input.Tasks{{Active: of(0, 1)}, {Standby: of(0), Warmup: of(3)}, {Active: of(2, 3)}} {
		poll.Members = append(poll.Members, input.PolledMember{
			ID: name("id", i), ClientID: name("thread", i), Epoch: 4, Topics: []string{topic},
			Assigned: input.Partitions{topic: tasks.Active[id]}, Target: input.Partitions{topic: tasks.Active[id]},
			Thread: &input.Thread{Process: []string{"0a1b2c3d-", "9f8e7d6c-"}[i%2] + name("process", i%2), Tasks: tasks, Target: tasks},
		})
	}
	s.feed(ms, input.Timed{Input: poll})
	s.flow(20, partitionsOf(topic, 4), func(i, second int64) int64 { return (i + second) % 5 })
	return s
}

func TestPartitionDetailsOfOtherTypes(t *testing.T) {
	details := func(s *scene, row int) string {
		frame := s.frame(80, 24)
		frame.Overlay, frame.SelectedLine = PartitionDetails, row
		return s.text(frame)
	}
	mustShow(t, details(sharing(), 0), "held by", "w1, w2", "start offset")
	mustShow(t, details(streaming(plainNames), 3), "sub-0_3", "warming up on")
}
