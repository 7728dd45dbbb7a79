package views

import (
	"testing"
	"time"
)

func TestACutTakesNoCells(t *testing.T) {
	sc := timeScale{step: time.Second, cuts: timeCuts{{From: 3 * time.Second, To: 48 * time.Second}, {From: 50 * time.Second, To: time.Minute}}}
	for seconds, cell := range map[int]int{2: 2, 3: 3, 30: 3, 48: 3, 49: 4, 55: 5, 62: 7} {
		if got := sc.cell(time.Duration(seconds) * time.Second); got != cell {
			t.Errorf("%d s is in cell %d, want %d", seconds, got, cell)
		}
		if got := sc.cell(sc.time(cell)); got != cell {
			t.Errorf("cell %d begins in cell %d", cell, got)
		}
	}
}
