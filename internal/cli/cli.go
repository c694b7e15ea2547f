// Package cli wires drift's commands to the packages that do the work.
//
// It takes arguments and streams, and gives an exit status. Each command has a file, with its flags and help.
// It assumes that a command's work ends in a report, which invocation.go writes.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/rescue"
)

// version is set by the release build.
var version string

// Streams are the process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// app is the state of one invocation.
type app struct {
	Streams
	status   int
	progress *progress
}

// Run runs drift with the given arguments, and returns its exit status.
func Run(ctx context.Context, args []string, streams Streams) int {
	a := &app{Streams: streams, progress: newProgress(streams.Err)}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	chosen, _, _ := root.Find(args) // a wrong name is reported below
	done := make(chan int, 1)
	go func() {
		cmd := cmp.Or(chosen, root)
		err := rescue.Try(func() (err error) {
			cmd, err = root.ExecuteContextC(ctx)
			return err
		})
		if err != nil {
			a.abort(cmd, err)
		}
		done <- a.status
	}()
	select {
	case status := <-done:
		return status
	case <-ctx.Done():
	}
	// Some work cannot be cancelled, such as a read of standard input.
	// Files are replaced whole, and children end with drift.
	select {
	case status := <-done:
		return status
	case <-time.After(grace):
	}
	if chosen != nil && chosen.Name() == "watch" {
		return report.ExitClean
	}
	fmt.Fprintln(streams.Err, "error: interrupted before it finished")
	return report.ExitUnchecked
}

// grace is how long a command has to end by itself after a signal.
const grace = 1500 * time.Millisecond

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "drift",
		Short: "Catch the API changes that crash Terraform and Pulumi providers",
		Long: `drift records the shapes of an API's responses, compares them with committed
snapshots, and reports the changes that can crash the code that reads them.

Exit status: 1 for a finding at or above --fail-on; else 2 if anything could
not be checked; else 0.`,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := root.PersistentFlags()
	flags.StringP("config", "c", "", "configuration `file` (default drift.yaml, then configs/drift.yaml)")
	flags.StringP("format", "f", "", "report `format`: "+strings.Join(report.Formats(), ", ")+" (default text)")
	flags.StringArrayP("output", "o", nil,
		"also write a report to a file, as `FORMAT=FILE` or by its extension; repeatable")
	flags.String("fail-on", "", "lowest `severity` that exits 1: breaking, warning, info or never (default breaking)")
	completeFrom(root, "format", report.Formats()...)
	completeFrom(root, "fail-on", "breaking", "warning", "info", "never")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.initCommand(), a.recordCommand(), a.checkCommand(), a.acceptCommand(),
		a.coverageCommand(), a.watchCommand(), a.mergeCommand(),
		a.diffCommand(), a.gateCommand(), a.proveCommand(), a.scanCommand(),
		a.rehearseCommand(), a.rulesCommand(), a.demoCommand(),
	)
	return root
}

func completeFrom(cmd *cobra.Command, flag string, values ...string) {
	// Fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return version
}

// arguments checks their number, and shows the usage line if it is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s given; the usage is `%s`", phrase.Plural(len(args), "argument"), cmd.UseLine())
		}
		return nil
	}
}

// TuneCollector trades some memory for time, unless the user has set their
// own terms: most of what drift allocates lives until it exits.
func TuneCollector() {
	const softLimit = 2800 << 20
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(softLimit)
	}
}
