package e2e

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestModeKeyGoesThroughEveryMode(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := inTerminal(t, "--partitions=3", "--consumers=2", "--revoke-time=0")
	s.settle(2, 1)
	for _, protocol := range []string{"· cooperative", "· KIP-848", "· static", "· eager"} {
		s.press("m")
		s.await(protocol, func(f frame) bool { return strings.Contains(f.lines[0], protocol) })
		s.settle(2, 1)
	}
}

func TestAddedPartitionGetsAnOwner(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, "--partitions=3", "--consumers=2")
	s.settle(2, 1)
	s.press("P")
	s.settle(2, 2)
	s.await("a commit on it", func(f frame) bool { return f.grid().rows[3].committed > 0 })
}

func TestRateKeys(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, "--rate=0", "--partitions=1")
	s.await("an empty log", func(f frame) bool { return f.has(" 0 msg/s") && f.grid().rows != nil && f.grid().rows[0].end == 0 })
	s.press("+")
	low := s.await("a rate", func(f frame) bool { return f.number("msg/s") > 0 }).number("msg/s")
	s.press("+")
	s.await("a higher rate", func(f frame) bool { return f.number("msg/s") > low })
	s.await("messages", func(f frame) bool { return f.grid().rows[0].end > 0 })
	s.press("-")
	s.await("the lower rate", func(f frame) bool { return f.number("msg/s") == low })
	s.press("-")
	s.see(" 0 msg/s")
}

func TestTypedMessageReachesItsPartitionsOwner(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, "--rate=0", "--partitions=3", "--consumers=3")
	g := s.settle(1, 1, 1)
	send := func(value, key string) (partition, offset int) {
		t.Helper()
		s.press("p", value, keyTab, key, keyEnter)
		fate := s.match(value + `.*partition (\d), offset (\d+)\W+([A-Z]) got it`)
		equal(t, "the receiver's partitions", g.showing(fate[3], owned), []int{figure(fate[1])})
		return figure(fate[1]), figure(fate[2])
	}
	// The values are made of letters that are keys outside the prompt.
	for want, value := range []string{"aqua", "Xmas"} {
		partition, offset := send(value, "foobar")
		equal(t, "partition and offset with a key", []int{partition, offset}, []int{0, want})
	}
	first, _ := send("quay", "")
	second, _ := send("max", "")
	equal(t, "with no key, the next partition", second, (first+1)%3)

	s.press("p", "never mind")
	s.see("never mind")
	s.press(keyEscape)
	s.open("messages")
	s.see("4 sent", "4 processed", "3 members")
}

func TestViewsDetailsAndHelp(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, "--partitions=3", "--consumers=2")
	s.settle(2, 1)
	for _, view := range []struct{ name, shows string }{
		{"rebalances", `trigger.*\n.*joined`},
		{"events", `B assigned +\[2\]`},
		{"messages", `partition +offset.*\n.*\d+ +\d+ +[AB] `},
		{"members", `B +consuming`},
		{"overview", `A .*` + owned + `|` + owned + `.*A`},
		{"grid", `committed`},
	} {
		s.open(view.name)
		s.match(view.shows)
	}
	views := s.tour()
	s.press(keyShiftTab)
	s.await("the last view", func(f frame) bool { return f.tab() == views[len(views)-1] })
	s.press("2")
	s.await("the second view", func(f frame) bool { return f.tab() == views[1] })
	s.open("rebalances")
	s.press(keyEnter)
	s.see("Rebalance #", "trigger")
	s.press(keyEscape, keyEscape)
	s.settle(2, 1)

	s.press(keyEnter)
	s.see("Member B", "member id")
	s.press(keyLeft)
	s.see("Member A")
	s.press(keyEscape, keyDown, keyDown, keyDown, keyUp, keyEnter)
	s.see("Partition 1")
	s.press(keyEscape, "?")
	s.see("add a consumer", "add a partition", "page 1 of 2")
	s.press(keyRight)
	s.see("next theme", "page 2 of 2")
	s.press("?")
	s.settle(2, 1)
}

// tab is the name that is marked in the row of views.
func (f frame) tab() string {
	var name strings.Builder
	for _, c := range f.cells[2] {
		if c.reverse {
			name.WriteString(c.text)
		}
	}
	return strings.TrimSpace(name.String())
}

// nextView presses tab, and returns the first frame of the view that follows.
func (s *terminal) nextView(from string) frame {
	s.t.Helper()
	s.press(keyTab)
	return s.await("the view after "+from, func(f frame) bool { return f.tab() != from })
}

// open goes to a view by its name.
func (s *terminal) open(name string) frame {
	s.t.Helper()
	f := s.screen()
	for presses := 0; f.tab() != name; presses++ {
		if presses == 20 {
			s.t.Fatalf("no view is called %s:\n%s", name, f)
		}
		f = s.nextView(f.tab())
	}
	return f
}

// tour goes from the grid through every view and back, and returns their names.
func (s *terminal) tour() []string {
	s.t.Helper()
	names := []string{"grid"}
	for {
		name := s.nextView(names[len(names)-1]).tab()
		if name == "grid" {
			return names
		}
		names = append(names, name)
	}
}

func TestRandomKeysLeaveTheScreenAnswering(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, "--revoke-time=100ms")
	s.settle(5)
	keys := append(strings.Split("aaxXfsrmP+--phjkl123456t? /,.[]é世", ""),
		keyEnter, keyEscape, keyTab, keyShiftTab, keyUp, keyDown, keyLeft, keyRight, "\x1b[5~", "\x1b[6~", "\x1b[H", "\x1b[F", "\x7f")
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 5 {
		for range 100 {
			s.press(keys[random.IntN(len(keys))])
		}
		// Only a screen that has taken every key before can echo this.
		echo := "round " + string(rune('0'+round))
		s.press(keyEscape, keyEscape, "p", echo)
		s.see(echo)
		s.press(keyEscape)
	}
	s.press("q")
	s.endsWith(0)
}

func TestKeysNeverActOnAMemberThatTheFilterHides(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, "--consumers=2", "--revoke-time=0")
	s.settle(3, 2)
	s.press("/", "z", "z", keyEnter, "X")
	s.see("The filter hides every member")
	s.press(keyEscape, "/", "A", keyEnter, "X")
	s.see("A is dead")
}

func TestTheScreenAddsTheKeyToARefusal(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, "--consumers=0")
	s.see("0 members")
	s.press("x")
	s.see("No member is running. Press a to add one.")
	s.press("E")
	s.see("No such reader is running. Press R to start one.")
}
