package playground_test

import (
	"testing"

	"go.uber.org/goleak"
)

// Every stop, kill and restart in these tests must end its goroutines.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }
