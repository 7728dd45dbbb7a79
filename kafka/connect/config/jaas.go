package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// jaas is the one login module of a sasl.jaas.config.
type jaas struct {
	module  string
	options map[string]string
}

// option returns an option's value, whatever the letter case of its name.
func (j jaas) option(name string) string {
	for _, have := range slices.Sorted(maps.Keys(j.options)) {
		if strings.EqualFold(have, name) {
			return j.options[have]
		}
	}
	return ""
}

// Kafka reads the value with java.io.StreamTokenizer: words, strings in either
// quote, and comments in both of Java's styles.
const (
	jaasBlank  = `(?:[\s\p{Zs}]|//[^\n]*|/\*.*?\*/)`
	jaasWord   = `[\pL\pN_$.-]+`
	jaasString = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`
)

var (
	jaasToken  = lazyRegexp(`(?s)^(?:` + jaasBlank + `|(` + jaasWord + `|` + jaasString + `|[=;{}]))`)
	jaasEscape = lazyRegexp(`(?s)\\(?:[0-3][0-7]{2}|[0-7]{1,2}|.)`)
	// jaasFile matches the start of a file with sections, as in KafkaClient { … };
	jaasFile  = lazyRegexp(`(?s)^` + jaasBlank + `*` + jaasWord + jaasBlank + `*\{`)
	jaasFlags = []string{"required", "requisite", "sufficient", "optional"}
)

// maxJAASSize keeps the tokenizer quick on any input.
const maxJAASSize = 64 << 10

// parseJAAS never quotes its input in an error: after a stray quote, any part
// of it may be a piece of the password.
func parseJAAS(text string) (jaas, error) {
	tokens, err := jaasTokens(text)
	if err != nil {
		return jaas{}, err
	}
	if len(tokens) > 1 && tokens[1] == "{" {
		if tokens, err = clientSection(tokens); err != nil {
			return jaas{}, err
		}
	}
	if len(tokens) < 2 || !isJAASWord(tokens[0]) || !slices.Contains(jaasFlags, strings.ToLower(tokens[1])) {
		return jaas{}, errors.New(`it must start with a login module and "required"`)
	}
	parsed := jaas{module: tokens[0], options: map[string]string{}}
	rest := tokens[2:]
	for n := 1; len(rest) > 0 && rest[0] != ";"; n++ {
		if len(rest) < 3 || isJAASMark(rest[0]) || rest[1] != "=" || isJAASMark(rest[2]) {
			return jaas{}, fmt.Errorf(`option %d is not name="value"`, n)
		}
		parsed.options[jaasValue(rest[0])] = jaasValue(rest[2])
		rest = rest[3:]
	}
	if len(rest) > 1 {
		return jaas{}, errors.New("it goes on after the semicolon, and a client takes one login module")
	}
	return parsed, nil
}

// clientSection returns the inside of a file's KafkaClient section.
func clientSection(tokens []string) ([]string, error) {
	for i := range len(tokens) - 1 {
		if strings.EqualFold(tokens[i], "KafkaClient") && tokens[i+1] == "{" {
			if end := slices.Index(tokens[i:], "}"); end >= 0 {
				return tokens[i+2 : i+end], nil
			}
		}
	}
	return nil, errors.New("it has no whole KafkaClient section, which is the one that clients use")
}

func jaasTokens(text string) ([]string, error) {
	if len(text) > maxJAASSize {
		return nil, errors.New("it is longer than the limit of 64 KiB")
	}
	var tokens []string
	for text != "" {
		match := jaasToken().FindStringSubmatch(text)
		switch {
		case match == nil && (text[0] == '"' || text[0] == '\''):
			return nil, errors.New("a quote is not closed")
		case match == nil:
			return nil, errors.New(`it has a stray character: put each value in straight quotes, as in name="value"`)
		case match[1] != "":
			tokens = append(tokens, match[1])
		}
		text = text[len(match[0]):]
	}
	return tokens, nil
}

func isJAASMark(token string) bool { return strings.ContainsAny(token[:1], "=;{}") }
func isJAASWord(token string) bool {
	return !isJAASMark(token) && !strings.ContainsAny(token[:1], `"'`)
}

func jaasValue(token string) string {
	if isJAASWord(token) {
		return token
	}
	return jaasEscape().ReplaceAllStringFunc(token[1:len(token)-1], func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 8, 8); err == nil {
			return string(rune(code))
		}
		if i := strings.Index("abfnrtv", escape[1:]); i >= 0 {
			return "\a\b\f\n\r\t\v"[i : i+1]
		}
		return escape[1:]
	})
}
