package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// offsetsRow is a partition and one holder, or else a member that has none to be listed with.
type offsetsRow struct {
	partition *group.DescribedPartition
	member    *input.PolledMember
}

// Offsets is the table of kafka-consumer-groups.sh --describe, and after it a
// row for each member that it would leave out.
func Offsets(d *group.Description, verbose bool) string {
	if d.Speaks() == input.ShareProtocol {
		return shareOffsets(d, verbose)
	}
	name, rows := GroupName(d.Group), make([]offsetsRow, 0, len(d.Partitions))
	owners := map[*input.PolledMember]bool{}
	for i := range d.Partitions {
		p := &d.Partitions[i]
		if p.Owner == nil {
			rows = append(rows, offsetsRow{partition: p})
		}
		for _, m := range d.Holders(p) {
			rows, owners[m] = append(rows, offsetsRow{p, m}), true
		}
	}
	for i := range d.Members {
		if m := &d.Members[i]; !owners[m] {
			rows = append(rows, offsetsRow{member: m})
		}
	}
	ofPartition := func(heading string, cell func(*group.DescribedPartition) string) column[offsetsRow] {
		return column[offsetsRow]{heading, func(r offsetsRow) string { return of(r.partition, cell) }}
	}
	ofMember := func(heading string, cell func(*input.PolledMember) string) column[offsetsRow] {
		return column[offsetsRow]{heading, func(r offsetsRow) string { return of(r.member, cell) }}
	}
	columns := []column[offsetsRow]{
		{"GROUP", func(offsetsRow) string { return name }},
		ofPartition("TOPIC", func(p *group.DescribedPartition) string { return p.Topic }),
		ofPartition("PARTITION", func(p *group.DescribedPartition) string { return number(p.Partition) }),
	}
	if verbose {
		columns = append(columns, ofPartition("LEADER-EPOCH", func(p *group.DescribedPartition) string { return offset(p.LeaderEpoch) }))
	}
	columns = append(columns,
		ofPartition("CURRENT-OFFSET", func(p *group.DescribedPartition) string { return offset(p.Committed) }),
		ofPartition("LOG-END-OFFSET", func(p *group.DescribedPartition) string { return offset(p.End) }),
		ofPartition("LAG", func(p *group.DescribedPartition) string { return offset(p.Lag()) }),
		ofMember("CONSUMER-ID", func(m *input.PolledMember) string { return m.ID }),
		ofMember("HOST", func(m *input.PolledMember) string { return m.Host }),
		ofMember("CLIENT-ID", func(m *input.PolledMember) string { return m.ClientID }),
	)
	if d.Topology != nil {
		columns = append(columns, ofPartition("TASK", func(p *group.DescribedPartition) string {
			task, read := d.Topology.TaskOf(p.TopicPartition)
			return text.If(read, task.String())
		}))
	}
	return render(rows, columns, func(r offsetsRow) string {
		if r.partition == nil {
			return MemberNote(d, r.member)
		}
		return r.partition.Note()
	})
}

// of returns a cell of something that may be absent.
func of[T any](thing *T, cell func(*T) string) string {
	if thing == nil {
		return ""
	}
	return cell(thing)
}

// Members is the table of kafka-consumer-groups.sh --describe --members.
func Members(d *group.Description, verbose bool) string {
	switch d.Speaks() {
	case input.ShareProtocol:
		return shareMembers(d, verbose)
	case input.StreamsProtocol:
		return streamsMembers(d, verbose)
	}
	type member = input.PolledMember
	columns := []column[member]{
		{"GROUP", func(member) string { return GroupName(d.Group) }},
		{"CONSUMER-ID", func(m member) string { return m.ID }},
	}
	add := func(heading string, cell func(member) string) {
		columns = append(columns, column[member]{heading, cell})
	}
	if slices.ContainsFunc(d.Members, func(m member) bool { return m.InstanceID != "" }) {
		add("GROUP-INSTANCE-ID", func(m member) string { return m.InstanceID })
	}
	add("HOST", func(m member) string { return m.Host })
	add("CLIENT-ID", func(m member) string { return m.ClientID })
	add("#PARTITIONS", func(m member) string { return text.If(d.OwnersKnown(), number(m.Assigned.Len())) })
	if verbose {
		add("CURRENT-EPOCH", func(m member) string { return epoch(d, m.Epoch) })
		add("CURRENT-ASSIGNMENT", func(m member) string { return text.If(d.OwnersKnown(), assignment(m.Assigned)) })
		add("TARGET-EPOCH", func(member) string { return epoch(d, d.AssignmentEpoch) })
		add("TARGET-ASSIGNMENT", func(m member) string { return assignment(m.Target) })
		speaks := func(protocol input.Protocol) bool {
			return slices.ContainsFunc(d.Members, func(m member) bool { return d.MemberProtocols[m.ID] == protocol })
		}
		if speaks(input.Classic) && speaks(input.Consumer) {
			add("UPGRADED", func(m member) string { return fmt.Sprint(d.MemberProtocols[m.ID] == input.Consumer) })
		}
	}
	return render(d.Members, columns, func(m member) string { return MemberNote(d, &m) })
}

func epoch(d *group.Description, n int32) string {
	return text.If(d.Speaks().HasEpochs(), number(n))
}

// assignment writes partitions as Kafka does: a:0,1;b:0.
func assignment(partitions input.Partitions) string {
	var topics []string
	for _, topic := range partitions.Topics() {
		numbers := make([]string, len(partitions[topic]))
		for i, n := range partitions[topic] {
			numbers[i] = number(n)
		}
		topics = append(topics, topic+":"+strings.Join(numbers, ","))
	}
	return strings.Join(topics, ";")
}

// State is the table of kafka-consumer-groups.sh --describe --state.
func State(d *group.Description, verbose bool) string {
	var columns []column[struct{}]
	add := func(heading, text string) {
		columns = append(columns, column[struct{}]{heading, func(struct{}) string { return text }})
	}
	add("GROUP", GroupName(d.Group))
	add("COORDINATOR (ID)", fmt.Sprintf("%s (%d)", d.Coordinator, d.CoordinatorID))
	add("ASSIGNMENT-STRATEGY", d.Assignor)
	add("STATE", d.State)
	if verbose {
		add("GROUP-EPOCH", epoch(d, d.Epoch))
		add("TARGET-ASSIGNMENT-EPOCH", epoch(d, d.AssignmentEpoch))
	}
	add("#MEMBERS", number(len(d.Members)))
	return render([]struct{}{{}}, columns, func(struct{}) string { return "" })
}

// Summary says in a line or two what a reader of those tables should know.
func Summary(d *group.Description) string {
	facts := []string{d.State, kind(d.Type(), d.ProtocolType), text.Count(len(d.Members), "member") + processes(d)}
	idle := 0
	for i := range d.Members {
		if d.Idle(&d.Members[i]) {
			idle++
		}
	}
	facts[2] += text.If(idle > 0, fmt.Sprintf(" (%d idle)", idle))
	if len(d.Partitions) > 0 {
		partial := fmt.Sprintf(" (partial: %d of %s unknown)", d.Lag.Unknown, text.Count(len(d.Partitions), "partition"))
		lag := d.Listing().TotalLag()
		facts = append(facts, "total lag "+cmp.Or(offset(lag), "unknown")+text.If(lag.Known && d.Lag.Partial(), partial))
	}
	if note := uncommitted(d.Uncommitted); note != "" {
		facts = append(facts, note)
	}
	summary := text.Printable(GroupName(d.Group)+": "+strings.Join(facts, ", ")) + "\n" + caveat(d)
	for _, line := range remarks(d) {
		summary += text.Printable(line) + "\n"
	}
	return summary
}

func caveat(d *group.Description) string {
	switch {
	case !d.Consumers():
		return "Its members do not own partitions as consumers do.\n"
	case d.Type() == input.TypeShare:
		return shareCaveat(d)
	case d.State == input.StateNotReady:
		return "The broker assigns no tasks: a topic is missing, or has the wrong number of partitions.\n"
	case !d.OwnersKnown():
		return "It is rebalancing, and until that ends the broker does not tell who owns what.\n"
	case d.Speaks().HandsOver() && d.State != input.StateStable && len(d.Members) > 0:
		return "It is rebalancing: --members --verbose shows the targets.\n"
	case len(d.Members) == 0 && len(d.Partitions) > 0 && d.Type() != input.TypeStreams:
		return "Its consumers have stopped, or assign themselves partitions, as Flink's and Spark's do.\n"
	}
	return ""
}

// kind is a group's type, and what it is used for if not for consuming.
func kind(groupType, protocolType string) string {
	if input.Consumes(protocolType) || protocolType == groupType {
		return groupType
	}
	return groupType + "/" + protocolType
}
