package cli

import (
	"context"
	"os"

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

func loadSettings(ctx context.Context, options config.Options) (connect.Settings, error) {
	if err := openDebugLog(ctx, options); err != nil {
		return connect.Settings{}, err
	}
	settings, err := interruptible(ctx, func() (connect.Settings, error) { return config.Load(options, os.Environ()) })
	if err != nil {
		return settings, usageError{err}
	}
	return settings, nil
}
