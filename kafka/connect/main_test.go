package connect_test

import (
	"testing"

	"partiscope/kafka/testwait"
)

func TestMain(m *testing.M) {
	testwait.Overlap()
	confineAWS()
	m.Run()
}
