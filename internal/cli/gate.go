package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/gate"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"
)

func (a *app) gateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate BASE",
		Short: "Report what a change adds to a git branch; needs no credentials",
		Long: `Hold the working tree against the commit at which it left BASE, and report only
what the change adds:

  - changes in the files of a probe, such as cassettes that were recorded again
  - uses of a response that have no guard
  - crashes on a recording that "drift prove --save" has left in the repository
  - breaks in the provider's schema

It calls no API, but it builds and runs the provider of both sides.`,
		Example: "  drift gate origin/main",
		Args:    arguments(1, 1),
		RunE: a.configured(func(in *invocation, args []string) error {
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return gate.Run(ctx, m, args[0])
			})
		}),
	}
	addReportFlags(cmd)
	cmd.Flags().String("source", "", "the provider's Go `module` (default the one beside the configuration)")
	return cmd
}
