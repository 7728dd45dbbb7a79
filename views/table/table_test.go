package table_test

import (
	"testing"

	"partiscope/kafka/group"
	"partiscope/views/table"
)

// handover is a KIP-848 group in which t/1 is on its way from a to b, and whose
// static member c is away.
func handover() *group.Description {
	d := &group.Description{
		Poll: group.Poll{
			Group: "g", State: "Reconciling", Protocol: group.Consumer, ProtocolType: "consumer", Assignor: "uniform", Epoch: 5, AssignmentEpoch: 4,
			Members: []group.PolledMember{
				{ID: "a", ClientID: "世界", Host: "/h", Epoch: 3, Assigned: group.Partitions{"t": {0, 1}, "u": {0}}, Target: group.Partitions{"t": {0}, "u": {0}}},
				{ID: "b", ClientID: "b\n", Host: "/h", Epoch: 4, Target: group.Partitions{"t": {1}}},
				{ID: "c", InstanceID: "pod", Host: "/h", Epoch: group.EpochAway},
			},
		},
		Coordinator: "k:9092", CoordinatorID: 1,
		MemberProtocols: map[string]group.Protocol{"a": group.Classic, "b": group.Consumer, "c": group.Consumer},
	}
	d.SetOffsets([]group.PartitionOffsets{
		{TP: group.TP{Topic: "t"}, Committed: group.Known(7), End: group.Known(10)},
		{TP: group.TP{Topic: "t", Partition: 1}, End: group.Known(10)},
	})
	d.Partitions[0].LeaderEpoch = group.Known(2)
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
