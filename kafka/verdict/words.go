package verdict

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/text"
)

// This file words subjects, and advice that depends on the protocol or the clients.

func totalLag(partitions []*partition) (sum int64) {
	for _, p := range partitions {
		sum += p.lag()
	}
	return sum
}

func totalRate(partitions []*partition, now time.Duration) (sum float64) {
	for _, p := range partitions {
		sum += p.rate(now)
	}
	return sum
}

// earliestWait is since when any of the partitions has had work for its owner.
func earliestWait(partitions []*partition) time.Duration {
	earliest := time.Duration(1<<63 - 1)
	for _, p := range partitions {
		earliest = min(earliest, max(p.wait.at, p.tenure.at))
	}
	return earliest
}

// inOrder sorts partitions, and drops repeats.
func inOrder(partitions []*partition) []*partition {
	return slices.Compact(slices.SortedFunc(slices.Values(partitions), func(a, b *partition) int {
		return cmp.Or(strings.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	}))
}

// names lists up to three things, and counts more.
func names[T any](items []T, plural string, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items[:min(len(items), 3)] {
		names[i] = name(item)
	}
	return text.Names(names, plural)
}

func partitionNames(partitions []*partition) string {
	return names(partitions, "partitions", func(p *partition) string { return p.Name() })
}

func partitionsHave(partitions []*partition) string {
	return partitionNames(partitions) + text.Agree(len(partitions), " has", " have")
}

func memberNames(members []*member) string {
	return names(members, "members", func(m *member) string { return m.Label })
}

func suspectNames(suspects []Member) string {
	return names(suspects, "members", func(m Member) string { return m.Label })
}

// address drops the slash that Java puts before an address.
func address(host string) string { return strings.TrimPrefix(host, "/") }

// placed names a member in full, with where to find it.
func placed(m *Member) string {
	name := cmp.Or(m.InstanceID, m.ClientID, m.Label)
	if strings.Contains(m.Label, "#") {
		name = m.Label + ", member id " + m.ID + ","
	}
	if m.Host == "" {
		return name
	}
	return name + " at " + address(m.Host)
}

func (j *Judge) streams() bool { return j.group.Streams || j.group.Assignor == "stream" }

func (j *Judge) sessionSetting() string {
	if j.group.Streams {
		return "the broker's group.streams.session.timeout.ms (45 s by default)"
	}
	if j.group.KIP848 {
		return "the broker's group.consumer.session.timeout.ms (45 s by default)"
	}
	return "session.timeout.ms (45 s by default)"
}

// dropoutAdvice is for a member that was silent, but not for a stock session.
func (j *Judge) dropoutAdvice(e *exit) string {
	if e.survived {
		return "Its processing probably outlasts max.poll.interval.ms. Find what slows it. If nothing can be done about that, " + j.smallerBatches() + "."
	}
	return "Read its log. If it ends abruptly, the process died and its session ran out: look for an OOM kill. " +
		"If it says that processing outlasted max.poll.interval.ms, find what slows it, or else " + j.smallerBatches() + "."
}

// smallerBatches is the remedy for a poll that takes too long. librdkafka hands
// out messages as they are asked for, and has no max.poll.records.
func (j *Judge) smallerBatches() string {
	if slices.ContainsFunc(j.members, func(m *member) bool { return m.ClientID == "rdkafka" }) {
		return "raise that setting or do less between polls"
	}
	return "raise that setting or take smaller batches (max.poll.records in Java)"
}

// evenAssignorAdvice names an assignor that a rolling restart can change to.
func (j *Judge) evenAssignorAdvice() string {
	if j.group.KIP848 {
		return "Try group.remote.assignor=uniform."
	}
	return "In Java, try cooperative-sticky. In librdkafka, try roundrobin: changing to cooperative-sticky there means stopping the whole group."
}
