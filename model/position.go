package model

import (
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/session"
	"partiscope/views"
)

// position is a place in a history, and how the picture moves on from there.
type position struct {
	*session.Cursor
	// speed is zero in a live run, unless a lesson shows something again.
	speed   float64
	playing bool
	movedAt time.Time
	// repeating is the stretch that a lesson is showing again, if it is.
	repeating *group.Stretch
	// pendingSeek is a time to go to once it has been loaded, or zero.
	pendingSeek time.Duration
	// loaded is set once the end of loading has been noticed.
	loaded bool
}

func (p *position) play(speed float64) {
	p.speed, p.playing, p.movedAt, p.pendingSeek = speed, true, time.Now(), 0
}

// advance moves on by the time since the last move.
func (p *position) advance() {
	if !p.playing {
		return
	}
	now, loading := time.Now(), p.Loading()
	_, end := p.Range()
	p.Seek(p.Now() + time.Duration(float64(now.Sub(p.movedAt))*p.speed))
	p.movedAt, p.playing = now, p.Now() < end || loading
}

// stepComparedRebalances takes the rebalances that one change sets off in a comparison's
// groups as one, and stops at the last of them.
func (p *position) stepComparedRebalances(step int) (moved bool) {
	const together = 400 * time.Millisecond
	from, onRebalance := p.Now(), len(p.Events()) > 0
	moved = p.StepRebalance(step)
	if step < 0 {
		for onRebalance && moved && from-p.Now() < together {
			moved = p.StepRebalance(-1)
		}
		return moved
	}
	for first := p.Now(); moved && p.StepRebalance(1); {
		if p.Now()-first >= together {
			return p.StepRebalance(-1)
		}
	}
	return moved
}

func (p *position) view() *views.Playback {
	from, to := p.Range()
	view := &views.Playback{From: from, To: to, Speed: p.speed, Playing: p.playing, Loading: p.Loading(), Incomplete: p.Incomplete() != ""}
	if view.Loading {
		view.Loaded = -1
		if share, known := p.Progress(); known {
			view.Loaded = share
		}
	}
	if p.repeating != nil {
		view.From, view.To = p.repeating.From, p.repeating.To
	}
	return view
}
