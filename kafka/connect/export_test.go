package connect

import (
	"crypto/x509"
	"time"
)

const FirstAnswerTimeout = firstAnswerTimeout

var ErrSevered = errSevered

func CloseDebugLog() { debugLog.Store(nil) }

func (t *TLS) Verify(host string, chain []*x509.Certificate) error { return t.verify(host, chain) }

func (s Settings) MarkAnswered(address string) { s.answered.add(address) }

// EndKerberosPause acts as if kerberosRetry had passed.
func EndKerberosPause(login Login) {
	l := login.(*kerberosLogin)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure.retryAt = time.Time{}
}
