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
		text, w := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a👩❤✓\u200d\ufe0f🏽")))).Draw(r, "text"), rapid.IntRange(0, 20).Draw(r, "width")
		for _, b := range []Block{Text(w, Line{Plain.Of(text)}), Draw(w, 1, func(a Area) { a.Put(0, 0, Plain.Of(text)) })} {
			if line := Unjoin(b.String()); ansi.StringWidth(line) != w || ansi.StringWidthWc(line) != w || strings.ContainsAny(line, "\x1b\n\r\a\u009b\u202e") {
				r.Fatalf("got %q", line)
			}
		}
	})
}

func TestInvisibleCharactersPassOnlyWithinAnEmoji(t *testing.T) {
	const wales = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"
	for _, emoji := range []string{"👩\u200d💻", "👩🏽\u200d🏫", "👨\u200d👩\u200d👧", "🏳\ufe0f\u200d🌈", "❤\ufe0f\u200d🔥", wales} {
		if got := Clean(emoji + "\u202e"); got != emoji+`\u202e` {
			t.Errorf("got %+q, want %+q", got, emoji)
		}
	}
	for text, want := range map[string]string{
		"pay\u200dments": `pay\u200dments`, "👩\u200d": `👩\u200d`, "👩\u200d\u200d💻": `👩\u200d\u200d💻`, "👩\u200b💻": `👩\u200b💻`,
		"🏴\U000e0068\U000e007f": `🏴\U000e0068\U000e007f`,
	} {
		if got := Clean(text); got != want {
			t.Errorf("got %+q, want %s", got, want)
		}
	}
}

func TestJoinedEmojiTakesItsExtraCellsFromThePadding(t *testing.T) {
	for line, want := range map[string]string{
		"a 👩\u200d💻 b     lag 12": "a 👩\u200d💻 b   lag 12",
		"a 👩\u200d💻 b  lag 12":    "a 👩 b  lag 12",
	} {
		if got := FitJoined(line); got != want || ansi.StringWidthWc(got) != ansi.StringWidth(line) {
			t.Errorf("got %+q, want %+q", got, want)
		}
	}
}
