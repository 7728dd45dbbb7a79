package input_test

import (
	"testing"

	"partiscope/kafka/input"
)

func TestKindsAreDerivedFromRecordedFields(t *testing.T) {
	for want, setup := range map[input.RunKind]input.Setup{
		input.RunWatch:   {Group: "g"},
		input.RunPlay:    {Group: "g", Mode: input.ModeEager},
		input.RunCompare: {Group: "g", Mode: input.ModeConsumer, Compare: true},
	} {
		if got := setup.Kind(); got != want || setup.Watching() != (want == input.RunWatch) {
			t.Errorf("%+v is a %s, watching: %t; want a %s", setup, got, setup.Watching(), want)
		}
	}
}
