package cli

import "runtime/debug"

// version is set by the linker in an archive's binary.
var version string

// buildVersion is that, or else the commit that Go built from.
func buildVersion() string {
	info, ok := debug.ReadBuildInfo()
	if version != "" || !ok {
		return version
	}
	const short = 7
	commit, dirty := "(unknown commit)", ""
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value[:min(len(setting.Value), short)]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "-dirty"
		}
	}
	return commit + dirty
}
