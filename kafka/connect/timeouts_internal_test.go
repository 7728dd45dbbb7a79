package connect

import (
	"testing"
	"time"
)

// The other tests shorten the waits, so this one holds the real ones to what the docs promise.
func TestDeadAddressFailsWithinTenSeconds(t *testing.T) {
	s := Plain().WithRequestTimeout(time.Hour)
	if worst := 2*lastProbeStart + s.greetingTimeout("dead:9092") + s.confirmTimeout(); worst >= 10*time.Second {
		t.Errorf("it can take %s", worst)
	}
}
