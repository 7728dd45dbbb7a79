package connect_test

import (
	"testing"

	"partiscope/kafka/testwait"
)

func TestMain(m *testing.M) {
	confineAWS()
	testwait.Main(m)
}
