package main

import (
	"cmp"
	"context"

	"github.com/IBM/sarama"
)

func serveSarama(ctx context.Context, m *member) error {
	config := sarama.NewConfig()
	config.ClientID = cmp.Or(m.settings["client.id"], config.ClientID)
	if m.fromEarliest() {
		config.Consumer.Offsets.Initial = sarama.OffsetOldest
	}
	if m.readsCommitted() {
		config.Consumer.IsolationLevel = sarama.ReadCommitted
	}
	group, err := sarama.NewConsumerGroup(m.list("bootstrap.servers"), m.settings["group.id"], config)
	if err != nil {
		return err
	}
	for ctx.Err() == nil { // Consume returns at each rebalance
		if err := group.Consume(ctx, m.list("topics"), saramaHandler{m}); err != nil {
			m.log("error", err.Error())
		}
	}
	return group.Close()
}

type saramaHandler struct{ *member }

func (h saramaHandler) Setup(session sarama.ConsumerGroupSession) error {
	h.assigned(session.MemberID(), session.Claims())
	return nil
}

func (h saramaHandler) Cleanup(session sarama.ConsumerGroupSession) error {
	h.revoked(session.Claims())
	return nil
}

func (h saramaHandler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for {
		select {
		case message, open := <-claim.Messages():
			if !open {
				return nil
			}
			h.work(1)
			session.MarkMessage(message, "")
		case <-session.Context().Done():
			return nil
		}
	}
}
