package model

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/lab"
)

// binding is keys, what they do, and what the user is told of them.
type binding struct {
	// keys are spelled as Bubble Tea does, and name is how the user sees them.
	keys []string
	name string
	run  action

	// With help, the keys are listed under section. shareHelp takes its place for a share group.
	section, help, shareHelp string
	// keepsHelp leaves the help open, which other keys close so that their effect is seen.
	keepsHelp bool

	// hint puts the keys in the bottom line. As the window narrows, those with a lower rank stay
	// longer.
	hint string
	rank int
	// hinted, if set, narrows the situations in which the bottom line has them.
	hinted func(situation) bool
	// disabled, if set, says why the keys do nothing in a situation, or is empty if they work.
	disabled func(situation) string

	// move is what the keys do to the playground, which a challenge may forbid.
	move *lab.ActionKind
	// challengeHint is for a move that the bottom line has only in a challenge.
	challengeHint string
}

// action is what a key does.
type action func(key string) tea.Cmd

func bind(keys ...string) []string { return keys }

func plain(run func()) action { return withKey(func(string) { run() }) }

func withKey(run func(key string)) action {
	return func(key string) tea.Cmd {
		run(key)
		return nil
	}
}

// whyDisabled is empty if the keys work.
func (b binding) whyDisabled(now situation) string {
	if b.disabled == nil {
		return ""
	}
	return b.disabled(now)
}

// The sections of the help.
const (
	sectionLesson    = "Lesson"
	sectionChallenge = "Challenge"
	sectionFleet     = "The list of groups"
	sectionMembers   = "Members"
	sectionTraffic   = "Group and traffic"
	sectionTrouble   = "Trouble and repair"
	sectionReading   = "More ways to read"
	sectionNarrowing = "Narrowing down"
	sectionTime      = "Time"
	sectionLooking   = "Looking"
)

var (
	upDownKeys    = []string{"up", "down", "k", "j"}
	pagingKeys    = []string{"pgup", "pgdown"}
	homeEndKeys   = []string{"home", "end"}
	listKeys      = slices.Concat(upDownKeys, pagingKeys, homeEndKeys)
	leftRightKeys = []string{"left", "right", "h", "l"}
	digitKeys     = []string{"1", "2", "3", "4", "5", "6", "7", "8", "9", "0"}
	plusMinusKeys = []string{"+", "=", "-", "_"}
)

func isPlus(key string) bool { return key == "+" || key == "=" }
