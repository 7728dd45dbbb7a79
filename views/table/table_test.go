package table_test

import (
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/views/table"
)

// handover is a KIP-848 group in which t/1 is on its way from a to b, and whose
// static member c is away.
func handover() *group.Description {
	d := &group.Description{
		Poll: input.Poll{
			Group: "g", State: "Reconciling", Protocol: input.Consumer, ProtocolType: "consumer", Assignor: "uniform", Epoch: 5, AssignmentEpoch: 4,
			Members: []input.PolledMember{
				{ID: "a", ClientID: "世界", Host: "/h", Epoch: 3, Assigned: input.Partitions{"t": {0, 1}, "u": {0}}, Target: input.Partitions{"t": {0}, "u": {0}}},
				{ID: "b", ClientID: "b\n", Host: "/h", Epoch: 4, Target: input.Partitions{"t": {1}}},
				{ID: "c", InstanceID: "pod", Host: "/h", Epoch: input.EpochAway},
			},
		},
		Coordinator: "k:9092", CoordinatorID: 1,
		MemberProtocols: map[string]input.Protocol{"a": input.Classic, "b": input.Consumer, "c": input.Consumer},
	}
	d.SetOffsets([]input.PartitionOffsets{
		{TopicPartition: input.TopicPartition{Topic: "t"}, Committed: input.Known(7), End: input.Known(10)},
		{TopicPartition: input.TopicPartition{Topic: "t", Partition: 1}, End: input.Known(10)},
	})
	d.Partitions[0].LeaderEpoch = input.Known(2)
	return d
}

func TestLayouts(t *testing.T) {
	for name, test := range map[string]struct{ got, want string }{
		"offsets": {table.Offsets(handover(), true), `
GROUP  TOPIC  PARTITION  LEADER-EPOCH  CURRENT-OFFSET  LOG-END-OFFSET  LAG  CONSUMER-ID  HOST  CLIENT-ID  NOTE
g      t      0          2             7               10              3    a            /h    世界
g      t      1          -             -               10              -    a            /h    世界
g      u      0          -             -               -               -    a            /h    世界       not found, or not allowed
g      -      -          -             -               -               -    b            /h    b\n        waiting for 1 partition
g      -      -          -             -               -               -    c            /h    -          away
`},
		"members": {table.Members(handover(), true), `
GROUP  CONSUMER-ID  GROUP-INSTANCE-ID  HOST  CLIENT-ID  #PARTITIONS  CURRENT-EPOCH  CURRENT-ASSIGNMENT  TARGET-EPOCH  TARGET-ASSIGNMENT  UPGRADED  NOTE
g      a            -                  /h    世界       3            3              t:0,1;u:0           4             t:0;u:0            false
g      b            -                  /h    b\n        0            4              -                   4             t:1                true      waiting for 1 partition
g      c            pod                /h    -          0            -2             -                   4             -                  true      away
`},
		"state": {table.State(handover(), true), `
GROUP  COORDINATOR (ID)  ASSIGNMENT-STRATEGY  STATE        GROUP-EPOCH  TARGET-ASSIGNMENT-EPOCH  #MEMBERS
g      k:9092 (1)        uniform              Reconciling  5            4                        3
`},
		"summary": {table.Summary(handover()), `
g: Reconciling, consumer, 3 members (1 idle), total lag 3 (partial: 2 of 3 partitions unknown)
It is rebalancing: --members --verbose shows the targets.
`},
		"no rows": {table.Groups(nil), "\nGROUP  STATE  PROTOCOL  ASSIGNOR  MEMBERS  LAG\n"},
	} {
		if "\n"+test.got != test.want {
			t.Errorf("%s: got\n%swant%s", name, test.got, test.want)
		}
	}
}
