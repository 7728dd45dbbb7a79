package ui

import "github.com/charmbracelet/x/ansi"

// WrapCommand breaks a shell command into lines of at most w cells, which a POSIX shell reads as the
// same command. A backslash continues a line only if nothing follows it, and some terminals
// copy a line's trailing blanks, so each backslash is put in the last cell.
func WrapCommand(command string, indent, w int) (lines []string) {
	const hang = 2
	line := spaces(indent)
	for i, word := range shellWords(command) {
		switch {
		case i == 0:
		case Width(line)+len(" ")+word.width()+len(` \`) <= w:
			line += " "
		default:
			lines, line = append(lines, line+spaces(w-1-Width(line))+`\`), spaces(indent+hang)
		}
		// A word that is too long for any line goes on in the first column, since a blank would end it.
		// Its quotes are closed for the break: inside single quotes a backslash is only a backslash.
		quote := ""
		for _, c := range word {
			if Width(line+c.text+c.quote+`\`) > w {
				lines, line = append(lines, line+quote+`\`), quote
			}
			line, quote = line+c.text, c.quote
		}
	}
	return append(lines, line)
}

// shellCharacter is what no break may split: a grapheme, with the backslash that escapes it.
type shellCharacter struct {
	text string
	// quote is the one that is open after it, if any.
	quote string
}

type shellWord []shellCharacter

func (word shellWord) width() (cells int) {
	for _, c := range word {
		cells += Width(c.text)
	}
	return cells
}

// shellWords splits a command at the spaces that are neither quoted nor escaped.
func shellWords(command string) []shellWord {
	next := func() string {
		cluster, _ := ansi.FirstGraphemeCluster(command, ansi.GraphemeWidth)
		command = command[len(cluster):]
		return cluster
	}
	words, quote := []shellWord{nil}, ""
	for command != "" {
		text := next()
		switch {
		case text == " " && quote == "":
			words = append(words, nil)
			continue
		case text == `\` && quote != "'":
			text += next()
		case text == quote:
			quote = ""
		case quote == "" && (text == "'" || text == `"`):
			quote = text
		}
		words[len(words)-1] = append(words[len(words)-1], shellCharacter{text, quote})
	}
	return words
}
