package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/session"
	"partiscope/kafka/text"
	"partiscope/views"
)

// This file moves the picture through time: a paused live run, or a replay.

var speeds = []float64{0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64, 256}

// travel is a place in a history.
type travel struct {
	*session.Cursor
	// speed is zero in a live run, unless a lesson shows something again.
	speed   float64
	playing bool
	movedAt time.Time
	// hold is set if a lesson's page brought the picture here.
	hold *hold
	// wanted is a time to go to that has yet to be loaded, and loaded is set once all has been.
	wanted time.Duration
	loaded bool
}

// read calls use with the State that is on the screen: among many groups, the open one's.
func (m *Model) read(use func(*group.State)) {
	shown := func(state *group.State) { use(cmp.Or(state.Fleet.State(m.fleet.opened), state)) }
	if m.travel != nil {
		m.travel.Read(shown)
	} else {
		m.session.Read(shown)
	}
}

func (m *Model) now() time.Duration {
	if m.travel != nil {
		return m.travel.Now()
	}
	return m.session.Now()
}

// advance moves a replay on by the time since it last moved.
func (t *travel) advance() {
	if t == nil || !t.playing {
		return
	}
	now := time.Now()
	loading := t.Loading()
	_, end := t.Range()
	t.Seek(t.Now() + time.Duration(float64(now.Sub(t.movedAt))*t.speed))
	t.movedAt, t.playing = now, t.Now() < end || loading
}

// followLoading acts on what has been read of a recording since the last frame.
func (m *Model) followLoading() {
	t := m.travel
	if t == nil || t.loaded {
		return
	}
	t.loaded = !t.Loading()
	if _, to := t.Range(); t.wanted > 0 && (t.wanted <= to || t.loaded) {
		m.reply = reply{}
		m.goTo(t.wanted)
	}
	if why := t.Incomplete(); t.loaded && why != "" {
		m.refuse("The recording " + why + ".")
	}
}

func (t *travel) showsAgain() bool { return t != nil && t.hold != nil && t.hold.again != nil }

func (t *travel) view() *views.Travel {
	if t == nil {
		return nil
	}
	from, to := t.Range()
	view := &views.Travel{From: from, To: to, Speed: t.speed, Playing: t.playing, Loading: t.Loading(), Incomplete: t.Incomplete() != ""}
	if view.Loading {
		share, known := t.Progress()
		if view.Loaded = share; !known {
			view.Loaded = -1
		}
	}
	return view
}

// halt stops the picture, if it is moving.
func (m *Model) halt() *travel {
	if m.travel == nil {
		m.travel = &travel{Cursor: m.session.Pause()}
	}
	m.travel.Focus(m.fleet.opened)
	m.travel.playing, m.travel.wanted = false, 0
	return m.travel
}

// goLive ends a pause of a live run.
func (m *Model) goLive() {
	if m.session != nil {
		m.travel = nil
	}
}

func (m *Model) togglePause() {
	switch t := m.travel; {
	case t == nil || t.playing:
		m.halt()
	case m.session != nil && !t.showsAgain():
		m.goLive()
	default:
		if from, to := t.Range(); t.Now() >= to && !t.Loading() {
			t.Seek(from)
		}
		t.playing, t.movedAt, t.wanted = true, time.Now(), 0
	}
}

func direction(key string) (step int, word string) {
	if key == "," || key == "[" || key == "<" {
		return -1, "earlier"
	}
	return 1, "later"
}

func (m *Model) stepEvent(key string) {
	step, word := direction(key)
	m.tellStep(m.halt().StepEvent(step), step, word+" event")
}

func (m *Model) stepRebalance(key string) {
	step, word := direction(key)
	t, compared := m.halt(), false
	t.Read(func(state *group.State) { compared = state.Setup.Compare })
	stepper := t.StepRebalance
	if compared {
		stepper = t.stepChange
	}
	m.tellStep(stepper(step), step, word+" rebalance")
}

// stepChange takes the rebalances that one change sets off in a comparison's
// groups as one, and stops at the last of them.
func (t *travel) stepChange(step int) bool {
	const together = 400 * time.Millisecond
	from, onOne := t.Now(), len(t.Events()) > 0
	moved := t.StepRebalance(step)
	for step < 0 && onOne && moved && from-t.Now() < together {
		moved = t.StepRebalance(step)
	}
	for first := t.Now(); step > 0 && moved && t.StepRebalance(1); {
		if t.Now()-first >= together {
			return t.StepRebalance(-1)
		}
	}
	return moved
}

// tellStep names the events that a step stopped at.
func (m *Model) tellStep(moved bool, step int, sought string) {
	if !moved {
		if step > 0 && m.travel.Loading() {
			sought += " in what has loaded so far"
		}
		m.refuse("There is no " + sought + ".")
		return
	}
	const most = 4
	var told []string
	events := m.travel.Events()
	for _, e := range events[:min(len(events), most)] {
		told = append(told, e.String())
	}
	if len(events) > most {
		told = append(told, fmt.Sprintf("%d more", len(events)-most))
	}
	if len(told) > 0 {
		m.reply = reply{Reply: views.Reply{Text: "▶ " + strings.Join(told, "; ")}} // until the next key
	}
}

// skip moves by a twentieth of the history, and at least by five seconds.
func (m *Model) skip(key string) {
	step, _ := direction(key)
	if m.travel == nil {
		m.halt()
	}
	from, to := m.travel.Range()
	m.travel.wanted = 0
	m.travel.Seek(m.travel.Now() + time.Duration(step)*max((to-from)/20, 5*time.Second))
}

func (m *Model) changeSpeed(key string) {
	at, listed := slices.BinarySearch(speeds, m.travel.speed)
	if !isPlus(key) {
		at--
	} else if listed {
		at++
	}
	m.travel.speed = speeds[clamp(at, len(speeds))]
}

func (m *Model) openGoTo() {
	m.open(&prompt{
		labels: []string{"Go to"}, hint: "A time since the start, such as 90 or 1m30s, or of day, such as 02:31:05.",
		accept: "go", submit: func(values []string) error {
			at, err := moment(values[0], m.began)
			if err != nil {
				return err
			}
			m.goTo(at)
			return nil
		},
	}, "")
}

func (m *Model) goTo(at time.Duration) {
	t := m.halt()
	loading := t.Loading()
	from, to := t.Range()
	if loading && at > to {
		t.wanted = at
		m.reply = reply{Reply: views.Reply{Text: "Going there as soon as it has loaded."}} // until the next key
		return
	}
	if t.Seek(at); at < from-time.Second || at > to {
		m.refuse("That is outside the history, so this is the nearest moment.")
	}
}

// moment reads a time since began, or the first time of day after it that fits.
func moment(phrase string, began time.Time) (time.Duration, error) {
	if at, err := text.ParseDuration(phrase, 0, 0); err == nil {
		return at, nil
	}
	if phrase = strings.TrimSpace(phrase); strings.Count(phrase, ":") == 1 {
		phrase += ":00"
	}
	clock, err := time.Parse(time.TimeOnly, phrase)
	if err != nil {
		return 0, errors.New("want a duration such as 1m30s, or a time of day such as 02:31:05")
	}
	year, month, day := began.Date()
	at := time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), 0, began.Location())
	if at.Before(began.Truncate(time.Minute)) {
		at = at.AddDate(0, 0, 1)
	}
	return at.Sub(began), nil
}
