package cli

import (
	"context"
	"errors"

	"github.com/drift/drift/internal/command/rehearse"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"

	"github.com/spf13/cobra"
)

func (a *app) rehearseCommand() *cobra.Command {
	var repeat int
	cmd := &cobra.Command{
		Use:   "rehearse PROVIDER STATE",
		Short: "Try a provider's state upgrade on every stored resource, writing nothing",
		Long: `Send every stored resource through the provider's UpgradeResourceState, as the
first plan after an upgrade would. The provider is not configured, and nothing
is written.

PROVIDER is a binary or NAMESPACE/TYPE@VERSION. STATE is terraform.tfstate or
the output of "terraform show -json"; - is standard input.`,
		Example: "  terraform state pull | drift rehearse hashicorp/aws@6.46.0 - --repeat 20",
		Args:    arguments(2, 2),
		RunE: a.configured(func(in *invocation, args []string) error {
			if repeat < 1 {
				return errors.New("--repeat must be at least 1")
			}
			options := rehearse.Options{Provider: args[0], StateFile: args[1], Repeat: repeat}
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return rehearse.Run(ctx, m.Observer, options)
			})
		}),
	}
	cmd.Flags().IntVar(&repeat, "repeat", 1, "`times` to upgrade each resource, to catch what fails only now and then")
	cmd.Flags().String("timeout", "", "`duration` that one call may take (default 30s)")
	return cmd
}
