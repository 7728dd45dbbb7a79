package neterr_test

import (
	"net"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"partiscope/kafka/internal/neterr"
)

func wantKind(t *testing.T, err error, want ...string) {
	t.Helper()
	var got []string
	for name, is := range map[string]func(error) bool{
		"refused": neterr.Refused, "unreachable": neterr.Unreachable, "reset": neterr.Reset, "timed out": neterr.TimedOut,
	} {
		if is(err) {
			got = append(got, name)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%v: got %q, want %q", err, got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestErrorsOfRealSockets(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	client := must(net.Dial("tcp", listener.Addr().String()))
	defer client.Close()
	must(0, client.SetDeadline(time.Now().Add(time.Minute)))
	server := must(listener.Accept()).(*net.TCPConn)
	must(0, server.SetLinger(0)) // so closing sends a reset
	server.Close()
	_, err := client.Read(make([]byte, 1))
	wantKind(t, err, "reset")
	_, err = client.Write([]byte{0})
	wantKind(t, err, "reset")

	listener.Close()
	_, err = net.Dial("tcp", listener.Addr().String())
	wantKind(t, err, "refused")
	_, err = listener.Accept()
	wantKind(t, err)
}

func TestCodesOfWindows(t *testing.T) {
	for code, want := range map[syscall.Errno]string{
		10061: "refused", 10051: "unreachable", 10065: "unreachable", 10053: "reset", 10054: "reset", 10058: "reset", 10060: "timed out",
	} {
		wantKind(t, &net.OpError{Op: "dial", Err: os.NewSyscallError("connectex", code)}, want)
	}
}
