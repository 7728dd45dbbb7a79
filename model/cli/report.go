package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"partiscope/kafka/record"
	"partiscope/views/report"
)

type reportOptions struct {
	format, output           string
	html, overwrite, salvage bool
}

func newReport() *cobra.Command {
	o := &reportOptions{}
	cmd := &cobra.Command{
		Use:   "report FILE",
		Short: "Write a recording up, as Markdown or as one HTML page",
		Example: `  partiscope report night.jsonl                 Markdown, for a post-mortem
  partiscope report night.jsonl -o night.html   with the timeline and lag drawn`,
		Args: oneRecording,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(choice[string]{&o.format, []string{"markdown", "md", "html"}}, "format",
		"markdown or html; by default, html if the output's name ends in .html")
	flags.BoolVar(&o.html, "html", false, "the same as --format html")
	flags.StringVarP(&o.output, "output", "o", "", "write to `FILE`, not to standard output")
	flags.BoolVar(&o.overwrite, "overwrite", false, "let --output replace a file")
	addSalvageFlag(flags, &o.salvage)
	return cmd
}

func (o *reportOptions) run(ctx context.Context, path string) error {
	if o.html && o.format != "" && o.format != "html" {
		return usage("--html and --format %s cannot go together", o.format)
	}
	if err := o.checkOutput(path); err != nil {
		return err
	}
	r, err := openRecording(ctx, path, o.salvage)
	if err != nil {
		return err
	}
	defer r.Close()
	defer context.AfterFunc(ctx, func() { _ = r.Close() })() // a signal ends a long read
	writeUp := report.New(r.Began)
	for in, err := range r.Inputs() {
		if err != nil {
			return suggestSalvage(err)
		}
		writeUp.Add(in)
	}
	writeUp.Incomplete = r.Incomplete()
	render := writeUp.Markdown
	if o.html || o.format == "html" || o.format == "" && strings.HasPrefix(strings.ToLower(filepath.Ext(o.output)), ".htm") {
		render = writeUp.HTML
	}
	var text bytes.Buffer
	if err := render(&text); err != nil {
		return err
	}
	return o.write(text.Bytes())
}

// checkOutput refuses at once what could not be written after a long read.
func (o *reportOptions) checkOutput(recording string) error {
	if o.output == "" {
		return nil
	}
	output, err := os.Stat(o.output)
	if errors.Is(err, fs.ErrNotExist) {
		// Only making the file shows that its folder is there, and can be written to.
		file, err := os.OpenFile(o.output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return cmp.Or(file.Close(), os.Remove(o.output))
		} else if !errors.Is(err, fs.ErrExist) { // a link to nothing
			return err
		}
	} else if err != nil {
		return err
	}
	switch input, _ := os.Stat(recording); { // opening it will tell of any error
	case os.SameFile(input, output):
		return usage("%s is the recording itself: choose another name for the report", o.output)
	case output != nil && output.IsDir():
		return usage("%s is a folder: give the report a file's name", o.output)
	case record.InUse(o.output):
		return fileInUse(o.output)
	case !o.overwrite:
		return fileExists(o.output)
	}
	return nil
}

func (o *reportOptions) write(text []byte) error {
	if o.output == "" {
		_, err := os.Stdout.Write(text)
		return ignoreNormalEnd(err)
	}
	mode := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if o.overwrite {
		mode = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(o.output, mode, 0o600) // it has the recording's hosts and names
	if errors.Is(err, fs.ErrExist) {
		return fileExists(o.output)
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	return cmp.Or(err, file.Close())
}
