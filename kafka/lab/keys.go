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

// keyChooser chooses the keys of the producer's numbers, and numbers each key's messages.
type keyChooser struct {
	setting atomic.Pointer[Keys]
	// random has a fixed seed, so that a scenario sends the same keys each time.
	random *rand.Rand
	sent   map[topicKey]*keyCount
}

type topicKey struct{ topic, key string }

type keyCount struct {
	number   int
	messages int64
}

func newKeyChooser(keys Keys) *keyChooser {
	k := &keyChooser{random: rand.New(rand.NewPCG(1, 1)), sent: map[topicKey]*keyCount{}}
	k.setting.Store(&keys)
	return k
}

// next returns a key from k1 on, of which k1 is the hot one, or no key.
func (k *keyChooser) next() string {
	keys := k.setting.Load()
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

// attach gives a message a key, if there is one, with its place in that key's order.
func (k *keyChooser) attach(message *sarama.ProducerMessage, key string) {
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
	message.Headers = append(message.Headers, sarama.RecordHeader{Key: []byte(orderHeader), Value: numbersHeader(count.number, count.messages)})
}
