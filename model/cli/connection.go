package cli

import (
	"context"
	"fmt"
	"os"
	"sync"

	"partiscope/kafka/connect"
	"partiscope/kafka/connect/config"
)

func openDebugLog(ctx context.Context, options config.Options) error {
	_, err := interruptible(ctx, func() (struct{}, error) { return struct{}{}, options.OpenDebugLog(os.Environ()) })
	if err != nil {
		return usageError{err}
	}
	return nil
}

// sayingWhenSlow has a one-shot command say once what it is waiting for.
func sayingWhenSlow(settings connect.Settings) connect.Settings {
	var once sync.Once
	return settings.OnSlow(func(slow connect.Slow) {
		// A slow leader is not waited for, and its rows say so.
		if slow.API != "ListOffsets" || settings.PartialAnswerTimeout() > connect.SlowAfter {
			once.Do(func() { fmt.Fprintln(os.Stderr, "partiscope:", slow) })
		}
	})
}
