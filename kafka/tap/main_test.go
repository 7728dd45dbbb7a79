package tap_test

import (
	"testing"

	"go.uber.org/goleak"

	"partiscope/kafka/testwait"
)

func TestMain(m *testing.M) {
	testwait.Overlap()
	// The timer of the Sarama producer's breaker cannot be stopped, and ends by itself.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/eapache/go-resiliency/breaker.(*Breaker).timer"))
}
