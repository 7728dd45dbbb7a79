package config_test

import (
	"testing"
	"time"
)

func TestRequestTimeoutSettings(t *testing.T) {
	t.Parallel()
	const file = "request.timeout.ms = 45000"
	for _, c := range []struct {
		user setup
		want time.Duration
	}{
		{setup{}, 30 * time.Second},
		{setup{Config: file}, 45 * time.Second},
		{setup{Config: "socket.timeout.ms=2147483648"}, 15 * time.Minute},
		{setup{Config: file, Env: texts{"PARTISCOPE_REQUEST_TIMEOUT_MS": "500"}}, 500 * time.Millisecond},
		{setup{Config: file, Env: texts{"PARTISCOPE_REQUEST_TIMEOUT": "2m"}}, 2 * time.Minute},
		{setup{Config: file, Args: "--request-timeout 5"}, 5 * time.Second},
	} {
		if got := c.user.Settings(t, "127.0.0.1").RequestTimeout(); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.user, got, c.want)
		}
	}
}

func TestSessionTimeout(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]time.Duration{
		"acks=all":                 0,
		"session.timeout.ms=10000": 10 * time.Second,
		"session.timeout.ms=soon":  0,
		"spring.kafka.client-id=a\nspring.kafka.consumer.properties.session.timeout.ms=${SESSION:6000}": 6 * time.Second,
		"spring.kafka.client-id=a\nspring.kafka.consumer.properties.session.timeout.ms=${SESSION}":      0,
	} {
		if got := (setup{Config: config}).Settings(t, "a").SessionTimeout(); got != want {
			t.Errorf("%q gives %s, want %s", config, got, want)
		}
	}
}
