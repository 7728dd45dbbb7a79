package ui

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestShortenKeepsWhatDiffers(t *testing.T) {
	for labels, want := range map[string]string{
		"orders-worker payments-worker billing-7d9f-pod3": "orders-… payment… pod3",
		"rdkafka@10.0.0.12 rdkafka@10.0.0.13":             "0.0.12 0.0.13",
		"d557a393/1 d557a393/2 0c41e2bb/1":                "d557a…/1 d557a…/2 0c41e…/1",
		"consumer-eu1-billing consumer-us1-billing":       "…eu1-bi… …us1-bi…",
		"sarama sarama#2":                                 "sarama sarama#2",
	} {
		all := strings.Fields(labels)
		short := Shorten(all, 8)
		for i, label := range all {
			all[i] = short[label]
		}
		if got := strings.Join(all, " "); got != want {
			t.Errorf("%s: got %s, want %s", labels, got, want)
		}
	}
}

func TestShortLabelsFitAndDiffer(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		labels := rapid.SliceOfN(rapid.StringMatching(`[ab世@/-]{1,14}`), 1, 12).Draw(r, "labels")
		w := rapid.IntRange(3, 12).Draw(r, "width")
		short := slices.Sorted(maps.Values(Shorten(labels, w)))
		if slices.ContainsFunc(short, func(text string) bool { return Width(text) > w }) || len(slices.Compact(slices.Clone(short))) < len(short) {
			r.Fatalf("got %q", short)
		}
	})
}

func TestAnyTextFillsItsLineExactly(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text, w := rapid.String().Draw(r, "text"), rapid.IntRange(0, 20).Draw(r, "width")
		for _, b := range []Block{Text(w, Line{Plain.Of(text)}), Draw(w, 1, func(a Area) { a.Put(0, 0, Plain.Of(text)) })} {
			if line := b.String(); ansi.StringWidth(line) != w || ansi.StringWidthWc(line) != w || strings.ContainsAny(line, "\x1b\n\r\a\u009b\u202e") {
				r.Fatalf("got %q", line)
			}
		}
	})
}
