package text

import "strings"

// Agree picks the words that go with n things.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// If returns text if the condition holds, and otherwise nothing.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Quote writes a message as `"value"` or `"value" with key "key"`.
func Quote(key, value string) string {
	if key == "" {
		return `"` + value + `"`
	}
	return `"` + value + `" with key "` + key + `"`
}

// Capital starts a sentence with a capital letter. It is for ASCII words, never for a name.
func Capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
