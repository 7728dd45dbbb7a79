package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds config files and stores. A bundle of every public CA is
// about a quarter of it.
const maxFileSize = 1 << 20

// readFile also reads pipes, so that secrets need not touch the disk. Its
// errors leave the path to the caller.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	if len(data) > maxFileSize {
		return nil, errors.New("the file is larger than the limit of 1 MiB")
	}
	return data, nil
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// decodeText cannot fail: what is not text becomes U+FFFD.
func decodeText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text)
}

// lineEnd takes trailing blanks with it: after a backslash they would silently
// break a continuation, and Kafka trims values anyway.
var lineEnd = lazyRegexp(`[\t\p{Zs}]*(\r\n|\r|\n)`)

func trimmedLines(text string) []string {
	lines := lineEnd().Split(text+"\n", -1)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

func withUnixLineEnds(text string) string { return lineEnd().ReplaceAllString(text, "\n") }

func readText(path string) (string, error) {
	data, err := readFile(path)
	return decodeText(data), err
}
