package cli

import (
	"context"
	"fmt"
	"os"
	"sync"

	"partiscope/kafka/connect"
)

func openDebugLog(ctx context.Context, options connect.Options) error {
	_, err := interruptible(ctx, func() (struct{}, error) { return struct{}{}, options.OpenDebugLog(os.Getenv) })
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
		if slow.API != "ListOffsets" || settings.Patience() > connect.Timeout {
			once.Do(func() { fmt.Fprintln(os.Stderr, "partiscope:", slow) })
		}
	})
}
