package connect

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// debugLog is nil unless asked for. It is one for the process, as Sarama's logger is.
var debugLog atomic.Pointer[slog.Logger]

func init() { sarama.Logger = saramaLog{} }

// logStart begins each line that slog writes.
const logStart = "time="

// OpenDebugLog starts the debug log. It stays open until the process ends, and a
// second call does nothing.
func OpenDebugLog(path string) error {
	if debugLog.Load() != nil {
		return nil
	}
	file, err := openLog(path)
	if err != nil {
		return err
	}
	debugLog.Store(slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})))
	debugLog.Load().Info("started", "pid", os.Getpid())
	return nil
}

// openLog adds to an earlier log, but to no other file.
func openLog(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.HasPrefix(path, "/dev/") {
		old, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer old.Close()
		if start, _ := io.ReadAll(io.LimitReader(old, int64(len(logStart)))); string(start) != logStart {
			return nil, errors.New("the file exists and is not a debug log: choose another name")
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

func tookAttr(since time.Time) slog.Attr {
	return slog.Float64("ms", float64(time.Since(since).Microseconds())/1000)
}

// errorAttr is empty, and so left out, for no error.
func errorAttr(err error) slog.Attr {
	if err == nil {
		return slog.Attr{}
	}
	return slog.String("error", withoutBrokerMessage(err.Error()))
}

// loginRefusals are how each library starts to tell of a refused login. The broker's
// own words follow, and can repeat a credential.
var loginRefusals = []string{
	sarama.ErrSASLAuthenticationFailed.Error(), sarama.ErrIllegalSASLState.Error(),
	kerr.SaslAuthenticationFailed.Error(), kerr.IllegalSaslState.Error(),
}

func withoutBrokerMessage(text string) string {
	for _, refusal := range loginRefusals {
		if before, _, found := strings.Cut(text, refusal); found {
			text = before + refusal
		}
	}
	return text
}

func logLibrary(library, text string) {
	if log := debugLog.Load(); log != nil {
		log.Debug(strings.TrimSpace(withoutBrokerMessage(text)), "library", library)
	}
}

type saramaLog struct{}

func (l saramaLog) Print(v ...any) { l.Println(v...) }

func (saramaLog) Println(v ...any) {
	// To Sarama any dialer but its own is a proxy.
	if debugLog.Load() != nil && !slices.Equal(v, []any{"using proxy"}) {
		logLibrary("sarama", fmt.Sprintln(v...))
	}
}

func (saramaLog) Printf(format string, v ...any) {
	if debugLog.Load() != nil {
		logLibrary("sarama", fmt.Sprintf(format, v...))
	}
}

type franzLog struct{}

func (franzLog) Level() kgo.LogLevel {
	if debugLog.Load() == nil {
		return kgo.LogLevelNone
	}
	return kgo.LogLevelDebug
}

func (franzLog) Log(_ kgo.LogLevel, message string, pairs ...any) {
	// Its "wrote X" and "read X" would only repeat timedConn's lines.
	if strings.HasPrefix(message, "wrote ") || strings.HasPrefix(message, "read ") {
		return
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		message += fmt.Sprintf(" %v=%v", pairs[i], pairs[i+1])
	}
	logLibrary("franz-go", message)
}
