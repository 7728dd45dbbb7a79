package observe

import (
	"maps"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// How many groups go in one request. These keep each reply well within the read timeout.
const (
	batchSize         = 250
	describeBatchSize = 1000
)

// query is one group's part in a request about several: what is known of it, and then
// the answer.
type query struct {
	name string
	// groupType says which API to ask first, and is empty if unknown. A description sets it.
	groupType string
	search    searchDepth
	// trustEmpty takes the classic API's word that the group has no members. kfake says
	// that of a KIP-848 group too.
	trustEmpty bool
	// hasCommits makes a Dead group Empty. searchEverywhere finds it out.
	hasCommits bool

	coordinator node
	described   *group.Description
	// calledDead means that no API knew the group, whether or not it has commits.
	calledDead bool
	commits    commits
	err        error
}

// searchDepth is how far a group is sought when the classic API calls it Dead. Each
// depth includes those before it.
type searchDepth int

const (
	searchNowhere searchDepth = iota
	searchConsumerAPI
	searchShareAndStreams
	// searchEverywhere also looks for a group of an unknown type, and for commits.
	searchEverywhere
)

// topics are those that the group subscribes to, holds or has commits on, as far as is known.
func (q *query) topics() []string {
	if q.described == nil {
		return nil
	}
	return q.commits.withTopics(TopicsOf(&q.described.Poll))
}

// TopicsOf lists the topics that a group's members subscribe to or are assigned.
func TopicsOf(poll *input.Poll) []string {
	topics := map[string]bool{}
	for i, m := range poll.Members {
		if i == 0 || !slices.Equal(m.Topics, poll.Members[i-1].Topics) {
			for _, topic := range m.Topics {
				topics[topic] = true
			}
		}
		for _, partitions := range []input.Partitions{m.Assigned, m.Target} {
			for topic := range partitions {
				topics[topic] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(topics))
}

// canBatch reports whether there are several groups, and the broker has the version of
// the request that can name them all.
func (c *Client) canBatch(b *sarama.Broker, key kmsg.Key, version int16, queries []*query) (bool, error) {
	if len(queries) < 2 {
		return false, nil
	}
	return c.speaks(b, key, version)
}

func namesOf(queries []*query) []string {
	names := make([]string, len(queries))
	for i, q := range queries {
		names[i] = q.name
	}
	return names
}

// filter returns the items that are wanted, in a new slice.
func filter[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
