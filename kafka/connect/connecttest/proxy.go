// Package connecttest has loopback servers for tests of connecting.
package connecttest

import (
	"bufio"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
)

// Serve runs handle on each connection to a new loopback port.
func Serve(t *testing.T, handle func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// Proxy serves SOCKS5 (RFC 1928), and connects only to the hosts that it is
// given. login is USER:PASSWORD, or empty.
func Proxy(t *testing.T, login string, hosts map[string]string) string {
	t.Helper()
	return Serve(t, func(conn net.Conn) {
		in := bufio.NewReader(conn)
		read := func(n int) []byte {
			b := make([]byte, n)
			_, _ = io.ReadFull(in, b)
			return b
		}
		counted := func() string { return string(read(int(read(1)[0]))) }
		read(1)
		methods := counted()
		switch {
		case login == "":
			_, _ = conn.Write([]byte{5, 0})
		case !strings.Contains(methods, "\x02"):
			_, _ = conn.Write([]byte{5, 0xff})
			return
		default:
			_, _ = conn.Write([]byte{5, 2})
			read(1)
			if counted()+":"+counted() != login {
				_, _ = conn.Write([]byte{1, 1})
				return
			}
			_, _ = conn.Write([]byte{1, 0})
		}
		var host string
		if read(4)[3] == 1 {
			host = net.IP(read(4)).String()
		} else {
			host = counted()
		}
		port := read(2)
		target, known := hosts[net.JoinHostPort(host, strconv.Itoa(int(port[0])<<8|int(port[1])))]
		if !known {
			_, _ = conn.Write([]byte{5, 4, 0, 1, 0, 0, 0, 0, 0, 0})
			return
		}
		broker, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		defer broker.Close()
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		go func() {
			_, _ = io.Copy(broker, in)
			_ = broker.Close()
		}()
		_, _ = io.Copy(conn, broker)
	})
}
