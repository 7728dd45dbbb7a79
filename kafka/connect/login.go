package connect

import (
	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/sasl"
)

// Login is a SASL mechanism with its credentials.
type Login interface {
	// Name is the mechanism as a user would give it.
	Name() string

	// franz returns the login as a franz-go mechanism. Severing dialer also ends a
	// request for a token.
	franz(dialer *Dialer) sasl.Mechanism
	// configureSarama has Sarama log in, and reports whether it can. If it cannot,
	// the transport logs in on each connection before Sarama gets it.
	configureSarama(config *sarama.Config, dialer *Dialer) bool
	// rejection is what to say when a broker refuses the login.
	rejection() (cause, fix string)
}

// Secret is text that fmt cannot print, under any verb and however deep in a
// struct it lies.
type Secret func() string

// Hide makes text a Secret.
func Hide(text string) Secret { return func() string { return text } }
