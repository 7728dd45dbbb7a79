package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"partiscope/kafka/text"
)

// This file catches the slips in a command line that would otherwise lose a file or show a password.

// checkFlagsFirst has every command look at its flags before its arguments, whose errors quote them.
func checkFlagsFirst(cmd *cobra.Command) {
	checkArgs := cmd.Args
	if checkArgs == nil {
		checkArgs = cobra.ArbitraryArgs
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := checkFlags(cmd.Flags()); err != nil {
			return err
		}
		return checkArgs(cmd, args)
	}
	for _, sub := range cmd.Commands() {
		checkFlagsFirst(sub)
	}
}

func checkFlags(flags *pflag.FlagSet) (err error) {
	var files []*pflag.Flag
	flags.Visit(func(flag *pflag.Flag) {
		if kind, _ := pflag.UnquoteUsage(flag); kind == "FILE" {
			files = append(files, flag)
		}
		if list, is := flag.Value.(interface{ CheckForm() error }); is && err == nil {
			err = list.CheckForm()
		}
	})
	if err != nil {
		return usageError{err}
	}
	for _, flag := range files {
		path := flag.Value.String()
		if name, dashed := strings.CutPrefix(path, "--"); dashed && flags.Lookup(name) != nil {
			return usage("--%s needs a file name before %s (write ./%s for a file of that name)", flag.Name, path, path)
		}
		for _, other := range files {
			if flag.Name == "record" && other != flag && sameFile(path, other.Value.String()) {
				return usage("--record and --%s both name %s: choose another name for one", other.Name, path)
			}
		}
	}
	return nil
}

// sameFile leaves out devices and pipes, which can be shared.
func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return a != "" && filepath.Clean(a) == filepath.Clean(b)
	}
	return first.Mode().IsRegular() && os.SameFile(first, second)
}

// explainFlag suggests a flag for a mistyped one, and drops what follows an unknown letter, as in -pPASSWORD.
func explainFlag(cmd *cobra.Command, err error) error {
	unknown, is := errors.AsType[*pflag.NotExistError](err)
	if !is {
		return err
	}
	if unknown.GetSpecifiedShortnames() != "" {
		return errors.New("unknown flag: -" + unknown.GetSpecifiedName())
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	if nearest := text.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
		return fmt.Errorf("%w: did you mean --%s?", err, nearest)
	}
	return err
}
