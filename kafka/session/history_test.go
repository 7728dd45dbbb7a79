package session_test

import (
	"runtime"
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/session"
)

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestSaveOfAWholeRunGivesItsEvents(t *testing.T) {
	var live []group.Event
	s := session.New(func(events []group.Event) { live = append(live, events...) })
	s.KeepHistory()
	w, _ := newRecording(t)
	if _, err := s.Save(w); err == nil {
		t.Error("saved nothing with no complaint")
	}
	feedAll(s, first(200, churn(1000)))
	s.Close()
	w, path := newRecording(t)
	must(s.Save(w))
	if got := eventsOf(inputsIn(path)); jsonOf(got) != jsonOf(live) {
		t.Errorf("got %v\nwant %v", got, live)
	}
}
