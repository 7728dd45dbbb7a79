package cli

import (
	"cmp"
	"runtime/debug"
)

// version is set by the linker in an archive's binary.
var version string

// buildVersion is that, or else the version that Go took from the repository.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(version, "(devel)")
}
