package observe

import (
	"errors"
	"fmt"

	"github.com/IBM/sarama"
)

// coordinator returns the broker that the group was last known to be on.
func (c *Client) coordinator(name string) (node, error) {
	if known, ok := c.coordinators.get(name); ok {
		return known, nil
	}
	response, err := askAny(c, func(b *sarama.Broker) (*sarama.FindCoordinatorResponse, error) {
		return b.FindCoordinator(&sarama.FindCoordinatorRequest{Version: 2, CoordinatorKey: name, CoordinatorType: sarama.CoordinatorGroup})
	})
	if err == nil {
		err = groupError(name, response.Err)
	}
	if err == nil && response.Coordinator == nil {
		err = groupError(name, sarama.ErrConsumerCoordinatorNotAvailable)
	}
	if err != nil {
		return node{}, err
	}
	found := node{response.Coordinator.ID(), response.Coordinator.Addr()}
	c.coordinators.set(name, found)
	return found, nil
}

// askCoordinator runs one request on the group's coordinator. The request
// returns the group's error code too, so that a move is noticed and followed.
func askCoordinator[R any](c *Client, name string, request func(*sarama.Broker) (R, sarama.KError, error)) (R, error) {
	return askCoordinatorOn(c, mainLane, name, request)
}

func askCoordinatorOn[R any](c *Client, on lane, name string, request func(*sarama.Broker) (R, sarama.KError, error)) (response R, err error) {
	_, remembered := c.coordinators.get(name)
	for ; ; remembered = false {
		coordinator, err := c.coordinator(name)
		if err != nil {
			return response, err
		}
		code, err := askOn(c, c.borrow(coordinator.address, on), func(b *sarama.Broker) (code sarama.KError, err error) {
			response, code, err = request(b)
			return code, err
		})
		if moved(code) || err != nil && !errors.Is(err, sarama.ErrUnsupportedVersion) {
			c.coordinators.delete(name)
		}
		if err != nil {
			return response, err
		}
		c.prefer(coordinator.address)
		if !moved(code) || !remembered {
			return response, groupError(name, code)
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
	return refused && refusal.Passing() || errors.Is(err, errLoading)
}
