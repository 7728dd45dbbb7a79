package observetest

import (
	"net"
	"sync"
	"sync/atomic"
)

// Port is a broker's listener, with the faults of a network or a process.
type Port struct {
	net.Listener
	// Down closes each new connection. Mute throws away every reply.
	Down, Mute atomic.Bool

	mu    sync.Mutex
	conns []net.Conn
}

// Accept implements net.Listener.
func (p *Port) Accept() (net.Conn, error) {
	for {
		conn, err := p.Listener.Accept()
		if err != nil {
			return nil, err
		}
		p.mu.Lock()
		down := p.Down.Load()
		p.conns = append(p.conns, conn)
		p.mu.Unlock()
		if !down {
			return mutable{conn, &p.Mute}, nil
		}
		_ = conn.Close()
	}
}

// Drop closes the open connections, as a broker does with idle ones.
func (p *Port) Drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.conns = nil
}

// Stop drops the open connections and all new ones, until Down is cleared.
func (p *Port) Stop() {
	p.Down.Store(true)
	p.Drop()
}

type mutable struct {
	net.Conn
	mute *atomic.Bool
}

func (c mutable) Write(data []byte) (int, error) {
	if c.mute.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}
