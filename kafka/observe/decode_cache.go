package observe

import (
	"hash/maphash"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
)

// Nearly every poll finds what the last one did, and decoding is much of its cost. So a
// reply is known again by a digest. To keep the reply itself would keep its whole batch.

var digestSeed = maphash.MakeSeed()

// decoding is what a group's last reply said. Polls share its members, unchanged.
type decoding struct {
	digest    uint64
	described *group.Description
}

// decodeOnce returns a copy of the last description if the digest is the same.
func (c *Client) decodeOnce(name string, digest uint64, decode func() (*group.Description, error)) (*group.Description, error) {
	last, known := c.decodings.get(name)
	if !known || last.digest != digest {
		described, err := decode()
		if err != nil {
			return nil, err
		}
		last = decoding{digest, described}
		c.decodings.set(name, last)
	}
	return new(*last.described), nil
}

func (c *Client) decodeClassic(name string, reply *sarama.GroupDescription) *group.Description {
	digest := maphash.Comparable(digestSeed, [3]string{reply.State, reply.ProtocolType, reply.Protocol})
	for id, m := range reply.Members { // in any order, so they are summed
		names := fold(0, [4]string{id, m.ClientId, m.ClientHost, orEmpty(m.GroupInstanceId)})
		digest += fold(names, [2]uint64{maphash.Bytes(digestSeed, m.MemberMetadata), maphash.Bytes(digestSeed, m.MemberAssignment)})
	}
	described, _ := c.decodeOnce(name, digest, func() (*group.Description, error) { return fromClassic(name, reply), nil })
	return described
}

func (c *Client) decodeConsumer(name string, reply *sarama.ConsumerGroupDescription) (*group.Description, error) {
	digest := fold(fold(0, [2]string{reply.GroupState, reply.AssignorName}), [2]int32{reply.GroupEpoch, reply.AssignmentEpoch})
	for i := range reply.Members {
		m := &reply.Members[i]
		digest = fold(digest, [5]string{m.MemberID, m.ClientID, m.ClientHost, orEmpty(m.InstanceID), orEmpty(m.SubscribedTopicRegex)})
		digest = fold(digest, [2]int32{m.MemberEpoch, int32(m.MemberType)})
		for _, topic := range m.SubscribedTopicNames {
			digest = fold(digest, topic)
		}
		digest = foldAssignment(foldAssignment(digest, m.Assignment), m.TargetAssignment)
	}
	return c.decodeOnce(name, digest, func() (*group.Description, error) { return c.fromConsumer(name, reply) })
}

func foldAssignment(digest uint64, assignment sarama.ConsumerGroupAssignment) uint64 {
	digest = fold(digest, len(assignment.TopicPartitions))
	for _, topic := range assignment.TopicPartitions {
		digest = fold(fold(digest, topic.TopicID), topic.TopicName)
		for _, partition := range topic.Partitions {
			digest = fold(digest, partition)
		}
	}
	return digest
}

// fold adds a value to a digest.
func fold[T comparable](digest uint64, value T) uint64 {
	return maphash.Comparable(digestSeed, struct {
		digest uint64
		value  T
	}{digest, value})
}
