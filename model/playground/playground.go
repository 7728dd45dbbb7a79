// Package playground joins a broker, a lab and an observer into one run.
package playground

import (
	"context"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/embedded"
	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/kafka/observe"
	"partiscope/kafka/tap"
)

// The playground polls more often than a watcher should, since its broker is
// there to be looked at.
const (
	groupInterval   = 50 * time.Millisecond
	OffsetsInterval = lab.OffsetsInterval
)

// Playground is a running lab, observed.
type Playground struct {
	*lab.Lab
	broker *embedded.Broker
	tap    *tap.Tap
}

// Start runs config on its brokers or, if it names none, on an embedded broker
// that listens on listen. Everything that happens is fed to sink.
func Start(ctx context.Context, config lab.Config, listen string, sink group.Sink) (*Playground, error) {
	p := &Playground{tap: tap.New(sink)}
	var err error
	config.Embedded = len(config.Settings.Brokers) == 0
	if config.Embedded {
		if p.broker, err = embedded.StartTapped(listen, p.tap); err != nil {
			return nil, err
		}
		config.Settings = connect.Plain(p.broker.Address())
	} else if err := config.Settings.Check(ctx); err != nil {
		return nil, err
	}
	config.Tap = p.tap.Member
	config.Observe = func(name string, topics []string) func() {
		start := observe.Start
		if name == group.NoGroup {
			start = observe.StartLogs
		}
		polls := observe.Config{Group: name, Topics: topics, Interval: groupInterval, OffsetsInterval: OffsetsInterval, Stretch: lab.Stretch}
		observer, unfollow := start(config.Settings, polls, sink), p.tap.Follow(name)
		return func() {
			unfollow()
			observer.Stop()
		}
	}
	if p.Lab, err = lab.Start(ctx, config, sink); err != nil {
		p.tap.Close()
		p.closeBroker()
		return nil, err
	}
	return p, nil
}

// Close ends the run. Its error says what was left behind on the broker.
func (p *Playground) Close() error {
	p.tap.Close()
	defer p.closeBroker()
	return p.Lab.Close()
}

// brokerPatience is how long the end of a run waits for the embedded broker. With hundreds of
// members it can be seconds behind, and has nothing to save.
const brokerPatience = 300 * time.Millisecond

func (p *Playground) closeBroker() {
	if p.broker == nil {
		return
	}
	closed := make(chan struct{})
	go func() {
		p.broker.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(brokerPatience):
	}
}
