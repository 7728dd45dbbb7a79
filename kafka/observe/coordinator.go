package observe

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// anyAddress in place of a broker's address asks the first broker that answers.
const anyAddress = ""

// coordinator returns the broker that the group was last known to be on.
func (c *Client) coordinator(name string) (node, error) {
	if known, ok := c.coordinators.get(name); ok {
		return known, nil
	}
	q := &query{name: name}
	_, err := askAny(c, forGeneral, func(b *sarama.Broker) (struct{}, error) { return struct{}{}, findOneCoordinator(b, q) })
	if err = cmp.Or(err, q.err); err != nil {
		return node{}, err
	}
	c.coordinators.set(name, q.coordinator)
	return q.coordinator, nil
}

// findCoordinators asks one broker who the coordinator of each group is.
func (c *Client) findCoordinators(address string, queries []*query) error {
	find := func(b *sarama.Broker) (none struct{}, err error) {
		batched, err := c.canBatch(b, kmsg.FindCoordinator, 4, queries)
		if batched {
			return none, c.findManyCoordinators(b.Addr(), queries)
		}
		for i := 0; i < len(queries) && err == nil; i++ {
			err = findOneCoordinator(b, queries[i])
		}
		return none, err
	}
	if address == anyAddress {
		_, err := askAny(c, forLookups, find)
		return err
	}
	_, err := ask(c, route{address, forLookups}, find)
	return err
}

func findOneCoordinator(b *sarama.Broker, q *query) error {
	response, err := b.FindCoordinator(&sarama.FindCoordinatorRequest{Version: 2, CoordinatorKey: q.name, CoordinatorType: sarama.CoordinatorGroup})
	switch {
	case err != nil:
		return err
	case response.Err != sarama.ErrNoError:
		q.err = groupError(q.name, response.Err)
	case response.Coordinator == nil:
		q.err = groupError(q.name, sarama.ErrConsumerCoordinatorNotAvailable)
	default:
		q.coordinator, q.err = node{response.Coordinator.ID(), response.Coordinator.Addr()}, nil
	}
	return nil
}

// findManyCoordinators goes through franz-go, because Sarama cannot name several groups.
func (c *Client) findManyCoordinators(address string, queries []*query) error {
	response, err := c.askFranz(route{address, forLookups}, &kmsg.FindCoordinatorRequest{CoordinatorKeys: namesOf(queries)})
	if err != nil {
		return err
	}
	found := response.(*kmsg.FindCoordinatorResponse).Coordinators
	if len(found) != len(queries) {
		return sarama.ErrIncompleteResponse
	}
	for i, q := range queries { // Kafka answers in order
		q.coordinator = node{found[i].NodeID, net.JoinHostPort(found[i].Host, strconv.Itoa(int(found[i].Port)))}
		q.err = groupError(q.name, sarama.KError(found[i].ErrorCode))
	}
	return nil
}

// askCoordinator runs a request about one group on its coordinator. The request returns
// the group's own error too, so that a move is noticed and followed.
func (c *Client) askCoordinator(name string, request func(address string) error) error {
	_, remembered := c.coordinators.get(name)
	for ; ; remembered = false {
		coordinator, err := c.coordinator(name)
		if err != nil {
			return err
		}
		err = request(coordinator.address)
		refusal, refused := errors.AsType[*GroupError](err)
		hasMoved := refused && moved(refusal.Code)
		if hasMoved || err != nil && !refused {
			c.coordinators.delete(name)
		}
		if !hasMoved || !remembered {
			return err
		}
	}
}

func moved(code sarama.KError) bool {
	return code == sarama.ErrNotCoordinatorForConsumer || code == sarama.ErrConsumerCoordinatorNotAvailable
}

// GroupError is a broker's refusal to tell about a group.
type GroupError struct {
	Group string
	Code  sarama.KError
}

func groupError(name string, code sarama.KError) error {
	if code == sarama.ErrNoError {
		return nil
	}
	return &GroupError{name, code}
}

// Passing reports whether asking again shortly should work.
func (e *GroupError) Passing() bool {
	return e.Code == sarama.ErrOffsetsLoadInProgress || moved(e.Code)
}

func (e *GroupError) Unwrap() error { return e.Code }

func (e *GroupError) Error() string {
	switch {
	case e.Passing():
		return fmt.Sprintf("the coordinator of group %s is loading or moving", e.Group)
	case e.Code == sarama.ErrGroupAuthorizationFailed:
		return fmt.Sprintf("not allowed to see group %s: grant Describe on the group", e.Group)
	case e.Code == sarama.ErrTopicAuthorizationFailed:
		return fmt.Sprintf("not allowed to see group %s: grant Describe on the topics it reads", e.Group)
	}
	return fmt.Sprintf("group %s: %v", e.Group, e.Code)
}

// Passing reports whether err comes of a coordinator that is loading or moving,
// so that asking again shortly should work.
func Passing(err error) bool {
	refusal, refused := errors.AsType[*GroupError](err)
	return refused && refusal.Passing() || errors.Is(err, errLoading) || errors.Is(err, errConnectionLost)
}
