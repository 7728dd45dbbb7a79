package ui

import (
	"slices"
	"strconv"
	"strings"
)

// separators end the parts of a label, as in billing-7d9f-pod1, name@host or name#2.
const separators = "-_.:/@#"

// Shorten cuts labels to w cells so that each keeps what tells it from the others,
// and returns the short form of each. Those that nothing tells apart are numbered.
func Shorten(labels []string, w int) map[string]string {
	short, taken := map[string]string{}, map[string]bool{}
	left := slices.Compact(slices.Sorted(slices.Values(labels)))
	differingPart := func(label string, w int) string { return fromFirstDifference(label, left, w) }
	for _, cut := range []func(string, int) string{Abbreviate, ClipStart, Clip, differingPart} {
		cuts, count := make(map[string]string, len(left)), make(map[string]int, len(left))
		for _, label := range left {
			cuts[label] = cut(label, w)
			count[cuts[label]]++
		}
		left = slices.DeleteFunc(left, func(label string) bool {
			text := cuts[label]
			if text != label && (count[text] > 1 || taken[text]) {
				return false
			}
			short[label], taken[text] = text, true
			return true
		})
	}
	for i, label := range left {
		n := strconv.Itoa(i + 1)
		short[label] = FirstFit(w, Clip(label, w-len(n))+n, n)
	}
	return short
}

// Abbreviate cuts a label to its last whole parts, such as pod1 of billing-7d9f-pod1.
// A last part as short as the thread in d557a393/1 keeps the start of the one before.
func Abbreviate(label string, w int) string {
	const telling = 3
	rest, before := label, ""
	for Width(rest) > w {
		at := strings.IndexAny(rest, separators)
		switch {
		case at >= 0:
			rest, before = rest[at+1:], rest[:at+1]
		case rest == label && !strings.ContainsAny(label, "…0123456789"):
			return Clip(label, w) // a plain word is known by its start
		default:
			return ClipStart(label, w)
		}
	}
	if rest == label || Width(rest) >= telling {
		return rest
	}
	ending := before[len(before)-1:] + rest
	if room := w - Width(ending); room >= telling {
		return Clip(before[:len(before)-1], room) + ending
	}
	return ClipStart(label, w)
}

// fromFirstDifference drops the start that label shares with its neighbours in sorted.
func fromFirstDifference(label string, sorted []string, w int) string {
	at, _ := slices.BinarySearch(sorted, label)
	own, shared := []rune(label), 0
	for _, neighbour := range sorted[max(at-1, 0):min(at+2, len(sorted))] {
		other, n := []rune(neighbour), 0
		for neighbour != label && n < min(len(own), len(other)) && own[n] == other[n] {
			n++
		}
		shared = max(shared, n)
	}
	// Begin with the whole part that differs, if that leaves the difference in view.
	for start := shared; start > 0 && shared-start < w-2; start-- {
		if strings.ContainsRune(separators, own[start-1]) {
			shared = start
			break
		}
	}
	return Clip("…"+string(own[shared:]), w)
}
