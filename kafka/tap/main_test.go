package tap_test

import (
	"testing"

	"go.uber.org/goleak"

	"partiscope/kafka/testwait"
)

func TestMain(m *testing.M) {
	testwait.Overlap()
	goleak.VerifyTestMain(m)
}
