package report

import (
	"crypto/sha256"
	_ "embed" // the page and its style
	"encoding/base64"
	"html/template"
	"io"
	"strings"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// HTML writes the report as one page that runs and loads nothing.
func (r *Report) HTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageSource)
	if err != nil {
		return err
	}
	// The policy allows this style alone. Browsers hash it without carriage
	// returns, which a checkout on Windows may have added.
	style := strings.ReplaceAll(pageStyle, "\r", "")
	sum := sha256.Sum256([]byte(style))
	return page.Execute(w, struct {
		*document
		Style     template.CSS
		StyleHash string
	}{r.document(), template.CSS(style), base64.StdEncoding.EncodeToString(sum[:])})
}
