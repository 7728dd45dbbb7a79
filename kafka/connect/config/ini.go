package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// section is the entries under a heading such as [consumer]. Programs that use librdkafka
// often keep its keys in such an INI file.
type section struct {
	name    string // in lower case; empty before the first heading
	entries []entry
}

var sectionHeading = lazyRegexp(`^\[\s*([^\[\]=]{1,80}?)\s*\]\s*([#;].*)?$`)

// parseSections reads a Java or kcat file, which is one section unless it has headings.
func parseSections(lines []string, family dialect) ([]section, error) {
	parse := parseJava
	if family == librdkafka {
		parse = parseKcat
	}
	hasHeadings := slices.ContainsFunc(lines, sectionHeading().MatchString)
	lines = slices.Clone(lines)
	var sections []section
	name, start := "", 0
	for i := range len(lines) + 1 {
		var heading []string
		if i < len(lines) {
			if hasHeadings && family == librdkafka {
				lines[i] = iniToKcat(lines[i])
			}
			if heading = sectionHeading().FindStringSubmatch(lines[i]); heading == nil {
				continue
			}
		}
		entries, err := parse(lines[start:i], start)
		if err != nil {
			return nil, err
		}
		sections = append(sections, section{name, entries})
		if heading != nil {
			name, start = strings.ToLower(heading[1]), i+1
		}
	}
	return sections, nil
}

// iniToKcat rewrites what only INI files have: comments after a semicolon, and "key: value".
func iniToKcat(line string) string {
	if strings.HasPrefix(line, ";") {
		return ""
	}
	if i := strings.IndexAny(line, "=:"); i >= 0 && line[0] != '[' {
		return line[:i] + "=" + line[i+1:]
	}
	return line
}

// chooseSections takes [default] and then [consumer], as a consumer would. If those name no
// brokers, it also takes the one other section that does.
func chooseSections(sections []section) fileContents {
	var common, consumer []entry
	var others []section
	for _, s := range sections {
		switch s.name {
		case "", "default":
			common = append(common, s.entries...)
		case "consumer":
			consumer = append(consumer, s.entries...)
		default:
			others = append(others, s)
		}
	}
	namesBrokers := func(e entry) bool { return e.field() == fieldBrokers }
	var clusters []section
	for _, s := range others {
		if slices.ContainsFunc(s.entries, namesBrokers) {
			clusters = append(clusters, s)
		}
	}
	contents := fileContents{entries: slices.Concat(common, consumer)}
	var chosen string
	if len(clusters) == 1 && !slices.ContainsFunc(contents.entries, namesBrokers) {
		chosen, contents.entries = clusters[0].name, slices.Concat(common, clusters[0].entries, consumer)
	}
	for _, s := range clusters {
		// A producer's or an admin client's cluster says nothing about the consumer's.
		if s.name != chosen && s.name != "producer" && s.name != "admin" {
			contents.entries = append(contents.entries, entry{name: keyBrokers, shown: fmt.Sprintf("the section [%s]", s.name), err: errors.New(
				"more than one section names brokers: copy the one that you mean to a file of its own")})
			break
		}
	}
	for _, s := range others {
		for _, e := range s.entries {
			if s.name != chosen {
				contents.leaveOut(e, fmt.Sprintf("in the section [%s]: move it to [default] or [consumer]", s.name))
			}
		}
	}
	return contents
}
