package config_test

import (
	"testing"
	"time"
)

func TestBadRoutes(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"--proxy 127.0.0.1:1080":                 "must be socks5://",
		"--proxy http://me:" + hush + "@a:1":     "must be socks5://",
		"--proxy socks5://me:" + hush + "/x@a:1": "must be socks5://",
		"--proxy socks5://a:0":                   "must be socks5://",
		"--map-address a:1":                      `has "a:1": use FROM=TO`,
		"--map-address a:1=19092":                `has "19092"`,
		"--map-address a:1=b:99999":              `has "b:99999"`,
		"--map-address a=b --map-address A=c":    "to two addresses",
		"--map-address a=b=" + hush:              "malformed",
		"--request-timeout 30000":                "a bare number is seconds",
		"--request-timeout 0":                    "from 100ms to 15m",
		"-X request.timeout.ms=30s":              "whole number of milliseconds",
	} {
		_, err := setup{Args: "-b 127.0.0.1 " + args}.Load(t)
		wantMessage(t, err, want)
	}
}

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
