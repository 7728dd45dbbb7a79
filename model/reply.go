package model

import (
	"time"

	"partiscope/views"
)

// replyDuration is how long the answer to a key stays on the screen.
const replyDuration = 5 * time.Second

// reply is the model's own answer to the last key.
type reply struct {
	views.Reply
	// until is zero for a reply that stays until the next key.
	until time.Time
	// keyAt is when the last key was pressed, by the session's clock.
	keyAt time.Duration
}

// refuse says why a key did nothing.
func (r *reply) refuse(why string) { r.showFor(replyDuration, views.Reply{Text: why, Refusal: true}) }

func (r *reply) showFor(d time.Duration, said views.Reply) {
	r.Reply, r.until = said, time.Now().Add(d)
}

// say shows a text until the next key.
func (r *reply) say(message string) { r.Reply, r.until = views.Reply{Text: message}, time.Time{} }

func (r *reply) clear() { r.say("") }

func (r *reply) show(frame *views.Frame) {
	frame.LastKeyAt = r.keyAt
	if r.until.IsZero() || time.Now().Before(r.until) {
		frame.Reply = r.Reply
	}
}
