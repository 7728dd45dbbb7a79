package tap

import (
	"encoding/base64"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// firstWithTopicIDs is the first version of Metadata that has them.
	firstWithTopicIDs = 10
	keptTopics        = 20_000
)

// topicNames has the names behind the topic ids that KIP-848 speaks in. It learns
// them as the clients do, from Metadata, which is otherwise not decoded.
type topicNames struct {
	mu    sync.RWMutex
	names map[[16]byte]string
	named map[string]bool
	// missed is set by an id that had no name, as when a topic has been made anew.
	missed atomic.Bool
}

// wantsAnswer reports whether the response to a request may have something to learn.
func (t *topicNames) wantsAnswer(request *kmsg.MetadataRequest) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return request.Topics == nil || len(request.Topics) > 0 && t.missed.Swap(false) ||
		slices.ContainsFunc(request.Topics, func(topic kmsg.MetadataRequestTopic) bool {
			return t.names[topic.TopicID] == "" && !t.named[orEmpty(topic.Topic)]
		})
}

func (t *topicNames) learn(response *kmsg.MetadataResponse) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, topic := range response.Topics {
		if t.names == nil || len(t.names) >= keptTopics || len(t.named) >= keptTopics {
			t.names, t.named = map[[16]byte]string{}, map[string]bool{}
		}
		if name := orEmpty(topic.Topic); topic.TopicID != [16]byte{} && name != "" && len(name) <= maxTopicName {
			t.names[topic.TopicID], t.named[name] = name, true
		}
	}
}

// name is the topic's name or, failing that, its id as Kafka writes it.
func (t *topicNames) name(id [16]byte) string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if name, known := t.names[id]; known {
		return name
	}
	t.missed.Store(true)
	return base64.RawURLEncoding.EncodeToString(id[:])
}
