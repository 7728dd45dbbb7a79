package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/pflag"

	"partiscope/kafka/group"
	"partiscope/model"
	"partiscope/model/session"
	"partiscope/views"
)

// flushPatience is how long a signal waits for a pipe that is not being read.
const flushPatience = 200 * time.Millisecond

// source feeds a session until it is closed.
type source struct {
	controls model.Controls
	close    func() error
}

type startFunc func(context.Context, group.Sink) (source, error)

// liveOptions are the flags of every command that follows a group as it goes.
type liveOptions struct {
	plain, json    bool
	length         time.Duration
	theme          string
	ascii, noFlash bool
}

func (o *liveOptions) addFlags(flags *pflag.FlagSet) {
	o.theme = "auto"
	flags.BoolVar(&o.plain, "plain", false, "print events as lines of text; the default when output is piped")
	flags.BoolVar(&o.json, "json", false, "print events as lines of JSON")
	flags.Var(duration{&o.length, time.Millisecond, 0}, "for", "quit after this long")
	flags.Var(choice[string]{&o.theme, []string{"auto", "dark", "light", "mono"}}, "theme", "auto, dark, light or mono")
	flags.BoolVar(&o.ascii, "ascii", false, "draw with ASCII characters only")
	flags.BoolVar(&o.noFlash, "no-flash", false, "do not highlight revocations")
}

func (o *liveOptions) onScreen() bool {
	return !o.plain && !o.json && term.IsTerminal(os.Stdout.Fd()) && os.Getenv("TERM") != "dumb"
}

// run starts a source and shows it, on the screen or as lines, until the user,
// a signal or --for ends it.
func (o *liveOptions) run(ctx context.Context, start startFunc) error {
	if o.plain && o.json {
		return usage("--plain and --json cannot go together")
	}
	screen := o.onScreen()
	if screen && !supervised() {
		return supervise(ctx)
	}
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	var onEvents func([]group.Event)
	if screen {
		go endWithSupervisor(running, end)
	} else {
		onEvents = func(events []group.Event) {
			if err := printEvents(os.Stdout, events, o.json); err != nil {
				end(fmt.Errorf("cannot write the output: %w", err))
			}
		}
	}
	s := session.New(onEvents)
	defer closeSession(ctx, s)
	src, err := start(running, s)
	if err != nil {
		return err
	}
	if o.length > 0 {
		defer time.AfterFunc(o.length, func() { end(nil) }).Stop()
	}
	if screen {
		end(o.showScreen(running, s, src.controls))
	}
	<-running.Done()
	if err := src.close(); err != nil {
		complain(err)
	}
	// A reader that has had enough, such as head, is no failure.
	if cause := context.Cause(running); !errors.Is(cause, context.Canceled) && !errors.Is(cause, syscall.EPIPE) {
		return cause
	}
	return nil
}

// closeSession waits for the last events to be printed, unless a signal came.
func closeSession(ctx context.Context, s *session.Session) {
	closed := make(chan struct{})
	go func() {
		s.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-ctx.Done():
		select {
		case <-closed:
		case <-time.After(flushPatience):
		}
	}
}

func (o *liveOptions) showScreen(ctx context.Context, s *session.Session, controls model.Controls) error {
	theme, environment := o.theme, os.Environ()
	if theme == "auto" && os.Getenv("NO_COLOR") != "" {
		theme = "mono"
	}
	// A theme asked for by name overrides NO_COLOR, and mono needs no help.
	environment = slices.DeleteFunc(environment, func(v string) bool { return strings.HasPrefix(v, "NO_COLOR=") })
	options := model.Options{ASCII: o.ascii, NoFlash: o.noFlash}
	if at := slices.IndexFunc(views.Themes, func(t *views.Theme) bool { return t.Name == theme }); at >= 0 {
		options.Theme = views.Themes[at]
	}
	m := model.New(s, controls, options)
	// Signals are Main's business, and panics the supervisor's.
	program := tea.NewProgram(m, tea.WithEnvironment(environment), tea.WithoutSignalHandler(), tea.WithoutCatchPanics())
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); err != nil {
		return fmt.Errorf("cannot use the terminal: %w", err)
	}
	if m.Interrupted {
		return signalled(syscall.SIGINT)
	}
	return nil
}
