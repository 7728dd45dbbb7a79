// Package neterr tells what the operating system said of a connection.
//
// On Windows, syscall.ECONNREFUSED and its like are numbers that Go made up, and that
// no socket returns. Sockets there fail with Winsock's codes.
package neterr

import (
	"errors"
	"slices"
	"syscall"
)

// These are the codes of winerror.h. No other system has numbers as high, so they can
// be matched, and tested, on any.
const (
	wsaNetworkUnreachable syscall.Errno = 10051 // WSAENETUNREACH
	wsaConnectionAborted  syscall.Errno = 10053 // WSAECONNABORTED
	wsaConnectionReset    syscall.Errno = 10054 // WSAECONNRESET
	wsaShutDown           syscall.Errno = 10058 // WSAESHUTDOWN
	wsaTimedOut           syscall.Errno = 10060 // WSAETIMEDOUT
	wsaConnectionRefused  syscall.Errno = 10061 // WSAECONNREFUSED
	wsaHostUnreachable    syscall.Errno = 10065 // WSAEHOSTUNREACH
)

// Refused reports whether nothing listens at the address.
func Refused(err error) bool { return isOneOf(err, syscall.ECONNREFUSED, wsaConnectionRefused) }

// Unreachable reports whether there is no route to the address.
func Unreachable(err error) bool {
	return isOneOf(err, syscall.EHOSTUNREACH, syscall.ENETUNREACH, wsaHostUnreachable, wsaNetworkUnreachable)
}

// Reset reports whether the other end dropped the connection.
func Reset(err error) bool {
	return isOneOf(err, syscall.ECONNRESET, syscall.EPIPE, wsaConnectionReset, wsaConnectionAborted, wsaShutDown)
}

// TimedOut reports whether the system gave up waiting, of which net.Error's Timeout
// does not know on Windows.
func TimedOut(err error) bool { return isOneOf(err, syscall.ETIMEDOUT, wsaTimedOut) }

func isOneOf(err error, codes ...syscall.Errno) bool {
	return slices.ContainsFunc(codes, func(code syscall.Errno) bool { return errors.Is(err, code) })
}
