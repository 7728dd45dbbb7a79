package table

import (
	"cmp"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file has the tables of share and streams groups. Kafka's own columns come first.

// shareOffsets is the table of kafka-share-groups.sh --describe, with each partition's holders.
func shareOffsets(d *group.Description, verbose bool) string {
	type partition = group.DescribedPartition
	columns := []column[partition]{
		{"GROUP", func(partition) string { return GroupName(d.Group) }},
		{"TOPIC", func(p partition) string { return p.Topic }},
		{"PARTITION", func(p partition) string { return number(p.Partition) }},
	}
	if verbose {
		columns = append(columns, column[partition]{"LEADER-EPOCH", func(p partition) string { return offset(p.LeaderEpoch) }})
	}
	return render(d.Partitions, append(columns, []column[partition]{
		{"START-OFFSET", func(p partition) string { return offset(p.Committed) }},
		{"LAG", func(p partition) string { return offset(p.Lag()) }},
		{"LOG-END-OFFSET", func(p partition) string { return offset(p.End) }},
		{"#HOLDERS", func(p partition) string { return number(p.HolderCount) }},
		{"CLIENT-IDS", func(p partition) string {
			var ids []string
			for _, m := range d.Holders(&p) {
				ids = append(ids, m.ClientID)
			}
			return strings.Join(slices.Compact(ids), ",")
		}},
	}...), func(p partition) string { return p.Note() })
}

// shareMembers is the table of kafka-share-groups.sh --describe --members.
func shareMembers(d *group.Description, verbose bool) string {
	type member = input.PolledMember
	columns := []column[member]{
		{"GROUP", func(member) string { return GroupName(d.Group) }},
		{"CONSUMER-ID", func(m member) string { return m.ID }},
		{"HOST", func(m member) string { return m.Host }},
		{"CLIENT-ID", func(m member) string { return m.ClientID }},
		{"#PARTITIONS", func(m member) string { return number(m.Assigned.Len()) }},
	}
	if verbose {
		columns = append(columns, column[member]{"MEMBER-EPOCH", func(m member) string { return number(m.Epoch) }})
	}
	columns = append(columns, column[member]{"ASSIGNMENT", func(m member) string { return assignment(m.Assigned) }})
	return render(d.Members, columns, func(m member) string { return MemberNote(d, &m) })
}

// streamsMembers is the table of kafka-streams-groups.sh --describe --members, in order of
// process. Its ASSIGNMENTS are split into a column for each role.
func streamsMembers(d *group.Description, verbose bool) string {
	type member = input.PolledMember
	var columns []column[member]
	add := func(wanted bool, heading string, cell func(member) string) {
		if wanted {
			columns = append(columns, column[member]{heading, cell})
		}
	}
	add(true, "GROUP", func(member) string { return GroupName(d.Group) })
	add(verbose, "TARGET-ASSIGNMENT-EPOCH", func(member) string { return number(d.AssignmentEpoch) })
	add(verbose, "TOPOLOGY-EPOCH", func(m member) string { return number(m.Thread.TopologyEpoch) })
	add(true, "MEMBER", func(m member) string { return m.ID })
	add(verbose, "MEMBER-PROTOCOL", func(m member) string { return string(cmp.Or(m.Protocol, input.StreamsProtocol)) })
	add(verbose, "MEMBER-EPOCH", func(m member) string { return number(m.Epoch) })
	add(true, "PROCESS", func(m member) string { return m.Thread.Process })
	add(true, "CLIENT-ID", func(m member) string { return m.ClientID })
	for _, role := range input.Roles {
		add(true, strings.ToUpper(string(role)), func(m member) string { return strings.Join(m.Thread.Tasks.Names(role), ",") })
	}
	for _, role := range input.Roles {
		add(verbose, "TARGET-"+strings.ToUpper(string(role)), func(m member) string { return strings.Join(m.Thread.Target.Names(role), ",") })
	}
	add(true, "HOST", func(m member) string { return m.Host })
	members := slices.SortedStableFunc(slices.Values(d.Members), func(a, b member) int { return strings.Compare(a.Thread.Process, b.Thread.Process) })
	return render(members, columns, func(m member) string { return MemberNote(d, &m) })
}

// threadNote says why a member of a streams group runs no task, or is empty.
func threadNote(d *group.Description, m *input.PolledMember) string {
	switch tasks, target := m.Thread.Tasks, m.Thread.Target; {
	case m.Epoch == input.EpochAway:
		return "away"
	case tasks.Active.Len() > 0:
		return ""
	case d.Idle(m):
		return "idle"
	case tasks.Warmup.Len() > 0:
		return "warming up " + text.Count(tasks.Warmup.Len(), "task")
	case target.Active.Len() > 0:
		return "waiting for " + text.Count(target.Active.Len(), "task")
	}
	return "standby only"
}

// processes counts the processes that a streams group's members are threads of.
func processes(d *group.Description) string {
	ids := map[string]bool{}
	for _, m := range d.Members {
		if m.Thread != nil {
			ids[m.Thread.Process] = true
		}
	}
	return text.If(len(ids) > 0, " in "+text.Number(len(ids))+" process"+text.If(len(ids) > 1, "es"))
}

// shareCaveat explains the figures that a share group lacks.
func shareCaveat(d *group.Description) string {
	switch {
	case slices.ContainsFunc(d.Partitions, func(p group.DescribedPartition) bool { return p.Committed.Known && !p.Lag().Known }):
		return "The broker gives no lag for some partitions. Kafka gives it from 4.2 on, once records there have been acknowledged.\n"
	case slices.ContainsFunc(d.Partitions, func(p group.DescribedPartition) bool { return !p.Committed.Known && p.Problem == "" }):
		return "A partition has no start offset, and so no lag, until the group has read from it.\n"
	}
	return ""
}
