package cli

import (
	"context"
	"errors"

	"github.com/drift/drift/internal/config"

	"github.com/drift/drift/internal/command/rehearse"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"

	"github.com/spf13/cobra"
)

func (a *app) rehearseCommand() *cobra.Command {
	var repeat int
	cmd := &cobra.Command{
		Use:   "rehearse PROVIDER DIR|STATE [-- PLAN-ARGUMENT...]",
		Short: "Show what a provider's new release would do to your resources, writing nothing",
		Long: `Plan the root module in DIR with its present provider and with PROVIDER, and
report the errors, replacements and updates that only the new one has. That
uses your credentials, takes no lock, and changes no state or lock file.

With a state file instead, send each stored resource through the provider's
UpgradeResourceState. That needs no credentials, and shows no plan.

PROVIDER is a binary or NAMESPACE/TYPE@VERSION. STATE is terraform.tfstate or
the output of "terraform show -json"; - is standard input.`,
		Example: `  drift rehearse hashicorp/aws@6.46.0 . -- -var-file=prod.tfvars
  terraform state pull | drift rehearse hashicorp/aws@6.46.0 - --repeat 20`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash > 0 {
				args = args[:dash]
			}
			return arguments(2, 2)(cmd, args)
		},
		RunE: a.configured(func(in *invocation, args []string) error {
			if repeat < 1 {
				return errors.New("--repeat must be at least 1")
			}
			options := rehearse.Options{Provider: args[0], Target: args[1], PlanArgs: args[2:], Repeat: repeat}
			if err := config.CheckPlanArgs(options.PlanArgs); err != nil {
				return err
			}
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return rehearse.Run(ctx, m.Observer, options)
			})
		}),
	}
	cmd.Flags().IntVar(&repeat, "repeat", 1, "`times` to upgrade each resource, to catch what fails only now and then")
	cmd.Flags().String("timeout", "", "`duration` that one call may take (default 30s)")
	return cmd
}
