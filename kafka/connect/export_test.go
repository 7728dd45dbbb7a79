package connect

import (
	"crypto/x509"
	"time"
)

// ShortWait is how long a dead address is waited for under WithShortWaits.
const ShortWait = 100 * time.Millisecond

func (s Settings) WithShortWaits() Settings {
	s.timeouts.slowAfter, s.timeouts.firstAnswer, s.timeouts.confirm = ShortWait/2, ShortWait, ShortWait
	return s
}

var ErrSevered = errSevered

func CloseDebugLog() { debugLog.Store(nil) }

func (t *TLS) Verify(host string, chain []*x509.Certificate) error { return t.verify(host, chain) }

// EndKerberosPause acts as if kerberosRetry had passed.
func EndKerberosPause(login Login) {
	l := login.(*kerberosLogin)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure.retryAt = time.Time{}
}
