package session_test

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"partiscope/kafka/input"
	"partiscope/kafka/testwait"
)

// The lessons poison, deploy and migration state these facts.
func TestKafkaLibrdkafkaDiffersAsTheLessonsSay(t *testing.T) {
	needKafka(t)
	for name, want := range map[string]string{
		"hang":                       "committed",
		"offer-both":                 "must have the same protocol type",
		"migrate-range":              "migrated",
		"migrate-cooperative-sticky": "Fatal error: Broker: The group id does not exist",
	} {
		t.Run(name, func(t *testing.T) {
			needClient(t, confluentClient, input.ModeConsumer)
			testwait.Parallel(t)
			w := watchGroup(t, confluentClient, input.ModeEager)
			ctx, cancel := context.WithTimeout(t.Context(), kafkaPatience)
			defer cancel()
			out, err := exec.CommandContext(ctx, confluentPython, "testdata/differences.py", name, kafkaBroker, w.config.topic).CombinedOutput()
			if err != nil || !strings.Contains(string(out), want) {
				t.Errorf("got %q (%v), want %q", out, err, want)
			}
		})
	}
}
