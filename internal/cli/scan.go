package cli

import (
	"cmp"
	"context"

	"github.com/drift/drift/internal/command/scan"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"

	"github.com/spf13/cobra"
)

func (a *app) scanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [DIR]",
		Short: "List the response fields that a provider's source trusts without a guard",
		Long: `List the response fields that a provider trusts without a guard, worst first:
those that its snapshots or cassettes have seen null, absent or empty, then
those that the vendor's model allows to be, then those never observed. It needs
Go, but no credentials, and runs no provider code.`,
		Args: arguments(0, 1),
		RunE: a.configured(func(in *invocation, args []string) error {
			dir := cmp.Or(append(args, in.config.Source, ".")...)
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return scan.Run(ctx, m.Observer, m.Judge, dir)
			})
		}),
	}
	addReportFlags(cmd)
	return cmd
}
