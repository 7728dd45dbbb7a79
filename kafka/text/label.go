package text

import (
	"net/netip"
	"strings"
)

// CompareLabels orders members' labels by length and then by letter, so that Z comes before AA.
func CompareLabels(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// LongestName is how many characters Tail leaves.
const LongestName = 16

// Tail shortens a name to its end, which is where long ids in one group tend to differ.
func Tail(name string) string {
	if runes := []rune(name); len(runes) > LongestName {
		return "…" + strings.TrimLeft(string(runes[len(runes)-LongestName+1:]), "-_.")
	}
	return name
}

// WithoutPort drops the port from a member's host. The embedded broker adds one, and Kafka does not.
func WithoutPort(host string) string {
	if address, err := netip.ParseAddrPort(host); err == nil {
		return address.Addr().String()
	}
	return host
}
