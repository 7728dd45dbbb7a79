package session_test

import (
	"testing"

	"partiscope/kafka/testwait"
)

func TestMain(m *testing.M) { testwait.Main(m) }
