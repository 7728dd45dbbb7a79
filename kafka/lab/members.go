package lab

// member is a name in a group, and what the user wants of it.
type member struct {
	name  string
	group *labGroup
	// topics is its own subscription, or nil for the group's.
	topics []string
	from   Origin
	// process is its running client, or nil.
	process *process
	// wanted means that it should be running.
	wanted bool
	// restarting is set between the two halves of a restart.
	restarting bool
	// failure is why the broker would not have its last process.
	failure error
}

// MemberName is the name of the nth member: A to Z, then AA, AB and so on.
func MemberName(n int) string {
	name := string(rune('A' + n%26))
	if n >= 26 {
		return MemberName(n/26-1) + name
	}
	return name
}

// memberNames hands out names, each once in a run and over all its groups.
type memberNames struct {
	used map[string]bool
	next int
}

func (n *memberNames) fresh(count int) (names []string) {
	for ; len(names) < count; n.next++ {
		if name := MemberName(n.next); !n.used[name] {
			names = append(names, name)
		}
	}
	return names
}
