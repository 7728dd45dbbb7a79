package tap_test

import (
	"testing"

	"partiscope/kafka/testwait"
)

// Every stop, kill and restart in these tests must end its goroutines.
func TestMain(m *testing.M) { testwait.MainWithoutLeaks(m) }
