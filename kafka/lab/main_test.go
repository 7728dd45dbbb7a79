package lab_test

import (
	"testing"

	"go.uber.org/goleak"

	"partiscope/kafka/testwait"
)

// Every stop, kill and restart in these tests must end its goroutines.
func TestMain(m *testing.M) {
	testwait.Overlap()
	// A send cut short trips the Sarama producer's breaker, whose timer cannot be
	// stopped and ends by itself in ten seconds.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/eapache/go-resiliency/breaker.(*Breaker).timer"))
}
