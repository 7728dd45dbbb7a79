package group_test

import (
	"testing"

	"partiscope/kafka/group"
)

func TestKindsAreDerivedFromRecordedFields(t *testing.T) {
	for want, setup := range map[group.RunKind]group.Setup{
		group.RunWatch:   {Group: "g"},
		group.RunPlay:    {Group: "g", Mode: group.ModeEager},
		group.RunCompare: {Group: "g", Mode: group.ModeConsumer, Compare: true},
	} {
		if got := setup.Kind(); got != want || setup.Watching() != (want == group.RunWatch) {
			t.Errorf("%+v is a %s, watching: %t; want a %s", setup, got, setup.Watching(), want)
		}
	}
	for want, offsets := range map[group.OffsetsKind]group.Offsets{group.GroupOffsets: {Group: "g"}, group.LogOffsets: {}} {
		if got := offsets.Kind(); got != want {
			t.Errorf("%+v is of kind %s, want %s", offsets, got, want)
		}
	}
}
