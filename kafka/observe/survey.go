package observe

import (
	"slices"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
)

// Survey is one look at a cluster's groups, or at those that read some topics.
type Survey struct {
	Groups []SurveyedGroup
	// Undecided are the groups that were left out because their topics are not known.
	Undecided []SurveyedGroup
	// Missing and Hidden are the topics asked for that no group was found on, and that
	// do not exist or may not be seen.
	Missing, Hidden []string
}

// SurveyedGroup is a group with the topics that it subscribes to, holds or has
// commits on, in order.
type SurveyedGroup struct {
	group.ListingDetail
	Topics []string
}

// Survey lists and reads the groups on any of the topics, or all if none is given.
// When only some brokers answer, it returns their groups and an error.
func (c *Client) Survey(topics []string) (survey Survey, incomplete error) {
	first := c.firstContact()
	c.prepare(first)
	// A bootstrap address is often a broker's own, so its list need not wait.
	awaitFirst := start(func() (*sarama.ListGroupsResponse, error) { return c.listOn(endsLane, first) })
	nodes, err := c.nodes()
	if err != nil {
		return survey, err
	}
	for _, n := range nodes {
		if n.address != first {
			c.prepare(n.address)
		}
	}
	listings, incomplete := c.listAll(nodes, func(address string) (*sarama.ListGroupsResponse, error) {
		if address == first {
			return awaitFirst()
		}
		return c.listOn(mainLane, address)
	})

	var wanted []*entry
	read := map[string]bool{}
	for _, e := range c.readEntries(listings) {
		known, matches := e.knownTopics(), len(topics) == 0
		for _, topic := range topics {
			if _, found := slices.BinarySearch(known, topic); found {
				read[topic], matches = true, true
			}
		}
		switch {
		case matches:
			wanted = append(wanted, e)
		// A rebalancing classic group may show no subscriptions.
		case e.err != nil || len(known) == 0 && e.described.Consumers() && !e.described.OwnersKnown():
			e.finish(nil)
			survey.Undecided = append(survey.Undecided, SurveyedGroup{e.detail(), known})
		}
	}
	c.readLags(wanted)
	for _, e := range wanted {
		survey.Groups = append(survey.Groups, SurveyedGroup{e.detail(), e.knownTopics()})
	}
	survey.Missing, survey.Hidden = c.absentTopics(slices.DeleteFunc(slices.Clone(topics), func(topic string) bool { return read[topic] }))
	return survey, incomplete
}

// knownTopics are those that could be read, even if not all could.
func (e *entry) knownTopics() []string {
	if e.described == nil {
		return nil
	}
	return e.topics()
}

// absentTopics is only a hint, so it has nothing to say if the broker has not.
func (c *Client) absentTopics(topics []string) (missing, hidden []string) {
	if len(topics) == 0 {
		return nil, nil
	}
	metadata, err := c.Metadata(topics)
	if err != nil {
		return nil, nil
	}
	for _, topic := range topics {
		at := slices.IndexFunc(metadata.Topics, func(t *sarama.TopicMetadata) bool { return t.Name == topic })
		switch {
		case at < 0 || metadata.Topics[at].Err == sarama.ErrUnknownTopicOrPartition || metadata.Topics[at].Err == sarama.ErrInvalidTopic:
			missing = append(missing, topic)
		case metadata.Topics[at].Err == sarama.ErrTopicAuthorizationFailed:
			hidden = append(hidden, topic)
		}
	}
	return missing, hidden
}
