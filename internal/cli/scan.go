package cli

import (
	"cmp"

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
			in.finish(in.Scan(in.cmd.Context(), cmp.Or(append(args, in.Config.Source, ".")...)))
			return nil
		}),
	}
	addReportFlags(cmd)
	return cmd
}
