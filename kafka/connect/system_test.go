package connect

import (
	"errors"
	"os"
)

// Each system has its own words for these.
var noFile, isFolder = whyUnreadable("absent"), whyUnreadable(".")

func whyUnreadable(path string) string {
	_, err := os.ReadFile(path)
	return errors.Unwrap(err).Error()
}
