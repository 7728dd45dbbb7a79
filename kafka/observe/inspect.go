package observe

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// Inspect returns all that can be told of a group at one look. It reads the
// partitions and their offsets only if asked to.
func (c *Client) Inspect(name string, withOffsets bool) (*group.Description, error) {
	described, err := c.inspect(name, withOffsets)
	if err != nil || described.State != input.StateDead {
		return described, err
	}
	// A restarted coordinator calls a live group Dead until its replicas have caught up.
	q := &query{name: name}
	err = c.awaitReplication(route{described.Coordinator, forGeneral}, []*query{q})
	if Passing(q.err) || err != nil {
		return nil, cmp.Or(err, q.err)
	}
	return c.inspect(name, withOffsets)
}

func (c *Client) inspect(name string, withOffsets bool) (*group.Description, error) {
	if withOffsets {
		return c.inspectOffsets(name)
	}
	described, err := c.describe(name, forGeneral)
	if err != nil {
		return nil, err
	}
	return c.withCoordinator(described)
}

func (c *Client) withCoordinator(described *group.Description) (*group.Description, error) {
	coordinator, err := c.coordinator(described.Group)
	if err != nil {
		return nil, err
	}
	described.Coordinator, described.CoordinatorID = coordinator.address, coordinator.id
	return described, nil
}

// inspectOffsets takes four round trips once connected: for the coordinator, for the
// group and its commits, for the leaders, and for the logs.
func (c *Client) inspectOffsets(name string) (*group.Description, error) {
	c.prepare(c.firstContact())
	if _, err := c.coordinator(name); err != nil {
		return nil, err
	}
	began := time.Now()
	awaitCommits := inBackground(func() (commits, error) { return c.readCommits(forLogStarts, name, "") })
	described, err := c.describe(name, forLogEnds)
	if err == nil {
		described, err = c.withCoordinator(described)
	}
	if err != nil || described.State == input.StateDead {
		return described, err
	}
	// Where every reply is slow, as over a long link, a slow leader is not hung.
	query := c.oneShotQuery(max(c.settings.PartialAnswerTimeout(), 2*time.Since(began)))

	subscribed := TopicsOf(&described.Poll)
	awaitLeaders := inBackground(func() (layout, error) { return c.readLayout(subscribed) })
	// The commits come before the logs: an end read earlier could lie behind a newer commit.
	found, err := awaitCommits()
	if described.Type() == input.TypeShare {
		found, err = c.readCommits(forGeneral, name, input.TypeShare)
	}
	if err != nil {
		return nil, err
	}
	topics := found.withTopics(subscribed)
	others, err := c.readLayoutOn(forLogStarts, slices.DeleteFunc(slices.Clone(topics), func(topic string) bool {
		_, asked := slices.BinarySearch(subscribed, topic)
		return asked
	}))
	if err != nil {
		return nil, err
	}
	leaders, err := awaitLeaders()
	if err != nil {
		return nil, err
	}
	maps.Copy(leaders, others)
	described.SetOffsets(c.readLogsAt(leaders, topics, query).rows(topics, found))
	for i := range described.Partitions {
		p := &described.Partitions[i]
		if block := found[p.Topic][p.Partition]; block != nil && block.LeaderEpoch >= 0 {
			p.LeaderEpoch = input.Known(int64(block.LeaderEpoch))
		}
	}
	return described, nil
}
