package lab

import (
	"math/rand/v2"
	"strconv"
	"sync/atomic"

	"github.com/IBM/sarama"
)

// maxNumberedKeys leaves room for typed keys beside the producer's own. The order of
// any further key is not followed.
const maxNumberedKeys = (MaxTopics + 1) * MaxKeys

// keyer chooses the keys of the producer's numbers, and numbers each key's messages.
type keyer struct {
	keys atomic.Pointer[Keys]
	// random has a fixed seed, so that a scenario sends the same keys each time.
	random *rand.Rand
	sent   map[topicKey]*keyCount
}

type topicKey struct{ topic, key string }

type keyCount struct {
	number   int
	messages int64
}

func newKeyer(keys Keys) *keyer {
	k := &keyer{random: rand.New(rand.NewPCG(1, 1)), sent: map[topicKey]*keyCount{}}
	k.keys.Store(&keys)
	return k
}

func (l *Lab) setKeys(keys Keys) error {
	if err := keys.Check(); err != nil {
		return refuse("The keys stay as they are: %v", err)
	}
	l.keys = keys
	l.producer.keys.keys.Store(&keys)
	l.publishSetup(l.groups[0])
	return nil
}

// next returns a key from k1 on, of which k1 is the hot one, or no key.
func (k *keyer) next() string {
	keys := k.keys.Load()
	switch {
	case keys.Count <= 0:
		return ""
	case keys.Hot == 0:
		return "k" + strconv.Itoa(1+k.random.IntN(keys.Count))
	case k.random.Float64() < keys.Hot:
		return "k1"
	}
	return "k" + strconv.Itoa(2+k.random.IntN(keys.Count-1))
}

// give gives a message a key, if there is one, with its place in that key's order.
func (k *keyer) give(message *sarama.ProducerMessage, key string) {
	if key == "" {
		return
	}
	message.Key = sarama.StringEncoder(key)
	count := k.sent[topicKey{message.Topic, key}]
	if count == nil {
		if len(k.sent) == maxNumberedKeys {
			return
		}
		count = &keyCount{number: len(k.sent) + 1}
		k.sent[topicKey{message.Topic, key}] = count
	}
	count.messages++
	message.Headers = append(message.Headers, sarama.RecordHeader{Key: []byte(orderHeader), Value: stamped(count.number, count.messages)})
}
