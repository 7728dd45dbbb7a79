package config_test

import (
	"testing"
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
