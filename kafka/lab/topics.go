package lab

import (
	"cmp"
	"slices"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// topic is one of the playground's topics.
type topic struct {
	Topic
	// own means that this run made it, and so may change it.
	own bool
	// wanted is the size that it is being grown to.
	wanted int
}

var errTooManyPartitions = refuse("The playground holds at most 10,000 partitions")

// topic finds a topic by name, with or without the prefix. No name is the first.
func (l *Lab) topic(name string) (*topic, error) {
	for _, t := range l.topics {
		if name == "" || l.isTopic(t, name) {
			return t, nil
		}
	}
	return nil, refuse("There is no topic %s, only %s", name, text.Names(l.allTopics(), "others"))
}

func (l *Lab) isTopic(t *topic, name string) bool {
	return t.Name == name || t.Name == l.config.Prefix+name
}

func (l *Lab) ownTopic(name, why string) (*topic, error) {
	t, err := l.topic(name)
	if err == nil && !t.own {
		err = refuse("Topic %s is not the playground's own, and %s", t.Name, why)
	}
	return t, err
}

// topicNames returns the full names of topics, each once, or nil for none.
func (l *Lab) topicNames(names []string) (full []string, err error) {
	for _, name := range names {
		t, err := l.topic(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(full, t.Name) {
			full = append(full, t.Name)
		}
	}
	return full, nil
}

func (l *Lab) allTopics() []string {
	names := make([]string, len(l.topics))
	for i, t := range l.topics {
		names[i] = t.Name
	}
	return names
}

func (l *Lab) partitions() int {
	n := 0
	for _, t := range l.topics {
		n += t.wanted
	}
	return n
}

func (l *Lab) addTopic(action Action) (brokerCall, error) {
	plan := Topic{l.config.Prefix + action.Topic, max(action.Count, 1)}
	if err := cmp.Or(CheckName(action.Topic), CheckName(plan.Name)); err != nil {
		return nil, refuse("%q will not do for a topic: %v", action.Topic, err)
	}
	check := func() error {
		switch _, missing := l.topic(action.Topic); {
		case missing == nil:
			return refuse("There is a topic %s already", action.Topic)
		case len(l.topics) >= MaxTopics:
			return refuse("The playground holds at most %d topics", MaxTopics)
		case l.partitions()+plan.Partitions > MaxPartitions:
			return errTooManyPartitions
		}
		return l.checkNewTopic(plan)
	}
	if err := check(); err != nil {
		return nil, err
	}
	return func() error {
		if err := l.admin.createTopic(plan); err != nil {
			return failed("No topic was added: %v", err)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := check(); err != nil || l.closed { // others may have been added meanwhile
			return err
		}
		l.topics = append(l.topics, &topic{plan, true, plan.Partitions})
		l.followTopics()
		for _, g := range l.groups {
			l.publishSetup(g)
		}
		return nil
	}, nil
}

// followTopics has the producer write to all the topics, and their logs polled.
func (l *Lab) followTopics() {
	l.producer.topics.Store(new(l.allTopics()))
	l.stopObserving()
	l.stopObserving = l.host.observe(input.NoGroup, l.allTopics())
}

func (l *Lab) addPartitions(action Action) (brokerCall, error) {
	t, err := l.ownTopic(action.Topic, "a partition can never be removed")
	if err != nil {
		return nil, err
	}
	count := max(action.Count, 1)
	if l.partitions()+count > MaxPartitions {
		return nil, errTooManyPartitions
	}
	growing := t.wanted > t.Partitions
	t.wanted += count
	if err := l.checkWeight(l.weight()); err != nil {
		t.wanted -= count
		return nil, err
	}
	if growing {
		return nil, nil // the call under way will see it
	}
	return func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		for t.Partitions < t.wanted {
			size := t.wanted
			l.mu.Unlock()
			err := l.admin.growTopic(t.Name, size)
			if err == nil {
				l.producer.awaitSize(l.ctx, t.Name, size)
			}
			l.mu.Lock()
			if err != nil {
				t.wanted = t.Partitions
				return failed("No partition was added to %s: %v", t.Name, err)
			}
			t.Partitions = size
			if Stretch(l.partitions()) > 1 { // its offsets may now be read less often
				for _, g := range l.groups {
					l.publishSetup(g)
				}
			}
		}
		return nil
	}, nil
}

// logFor returns the topic that an action is for, if it has the
// action's partitions.
func (l *Lab) logFor(action Action) (t *topic, err error) {
	if action.Kind == Delete {
		t, err = l.ownTopic(action.Topic, "deleted records never come back")
	} else {
		t, err = l.topic(action.Topic)
	}
	for _, p := range action.Partitions {
		if err == nil && (p < 0 || int(p) >= t.Partitions) {
			err = refuse("Topic %s has no partition %d: its last is %d", t.Name, p, t.Partitions-1)
		}
	}
	return t, err
}

func (l *Lab) deleteRecords(action Action) (brokerCall, error) {
	t, err := l.logFor(action)
	if err != nil {
		return nil, err
	}
	return func() error {
		starts, err := l.admin.deleteRecords(t.Name, action.Partitions, cmp.Or(action.From, Origin{Place: End}))
		if err != nil {
			return failed("No record was deleted from %s: %v", t.Name, err)
		}
		l.reporter.feed(&input.Deleted{Starts: starts})
		return nil
	}, nil
}
