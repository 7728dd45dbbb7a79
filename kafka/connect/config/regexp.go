package config

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles at the first use. Together the patterns here would add a
// millisecond to every start, and most runs need one.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
