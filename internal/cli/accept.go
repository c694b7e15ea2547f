package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/drift/drift/internal/monitor"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/report"
)

func (a *app) acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept ID...",
		Short: "Accept single findings into their snapshots",
		Long: `Run the probes, and change their snapshots only as far as these findings need.
An id is what "drift check" shows, or any unambiguous start of one. Nothing is
written unless every finding can be accepted, with all others still reported.`,
		Example:           "  drift accept 1a2b3c4\n  drift accept 1a2b3c4 5d6e7f8 --probe servers",
		Args:              arguments(1, math.MaxInt),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.configured(func(in *invocation, ids []string) error {
			for i, id := range ids {
				ids[i] = strings.ToLower(strings.TrimSpace(id))
				if ids[i] == "" || strings.Trim(ids[i], "0123456789abcdef") != "" {
					return fmt.Errorf("%q is no id of a finding; `drift check` shows one for each, "+
						"such as 1a2b3c4, and `drift record` accepts a whole probe", id)
				}
			}
			names, _ := in.cmd.Flags().GetStringSlice("probe") // the flag is added below
			selection, err := monitor.Selector{Config: in.config}.Select(names)
			if err != nil {
				return err
			}
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return m.Accept(ctx, selection, ids)
			})
		}),
	}
	cmd.Flags().StringSlice("probe", nil, "run only the probe of this `name`; repeatable")
	_ = cmd.RegisterFlagCompletionFunc("probe", completeProbes) // fails only for a flag that does not exist
	addRunningFlags(cmd)
	return cmd
}

// offerAccept has reports say how to accept a finding into the snapshots of this invocation.
func (in *invocation) offerAccept() {
	commands := &report.Commands{}
	if in.cmd.Flags().Changed("config") {
		commands.Flags = append(commands.Flags, "--config", in.config.File)
	}
	if in.cmd.Flags().Changed("snapshots") {
		commands.Flags = append(commands.Flags, "--snapshots", in.cmd.Flag("snapshots").Value.String())
	}
	in.options.Commands = commands
}
