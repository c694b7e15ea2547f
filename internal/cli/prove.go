package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/command/prove"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"
)

func (a *app) proveCommand() *cobra.Command {
	var how prove.Options
	cmd := &cobra.Command{
		Use:   "prove [PROBE...]",
		Short: "Find the answers that would crash a provider, by running it on each",
		Long: `Record what the providers of each plan or refresh probe read, and replay that
with one field changed: null, absent, empty or of another type, and each list
with a null element and in reverse order. The replays send nothing to the API.

A crash on something that a snapshot, cassette or spec has shown or allows is
breaking, and any other crash is a warning. The report has one entry for each
guard, the likeliest first, and counts the unlikely ones.`,
		Example: `  drift prove --resource vault_policy -o map.html
  drift prove --provider hashicorp/vault@4.8.0 --provider .
  drift prove --save recordings     # once, with credentials
  drift prove --from recordings     # in each pull request, with only DRIFT_RECORDING_KEY`,
		RunE: a.configured(func(in *invocation, names []string) error {
			if how.Unencrypted && how.Save == "" {
				return errors.New("--unencrypted says how to save a recording; add --save FOLDER")
			}
			probes, err := how.Select(in.config, names)
			if err != nil {
				return err
			}
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return prove.Prover{Observer: m.Observer, Judge: m.Judge, Options: how}.Run(ctx, probes)
			})
		}),
		ValidArgsFunction: completeProbes,
	}
	addReportFlags(cmd)
	flags := cmd.Flags()
	flags.StringSlice("resource", nil, "try only this type or address of `resource`, where * is a wildcard; repeatable")
	flags.StringArrayVar(&how.Providers, "provider", nil,
		"repeat the trials on this `binary`, NAMESPACE/TYPE@VERSION or folder to build; repeatable")
	flags.StringVar(&how.Save, "save", "", "keep the recording, encrypted, in this `folder`")
	flags.BoolVar(&how.Unencrypted, "unencrypted", false, "save it in the clear, secrets included; for throwaway servers")
	flags.StringVar(&how.From, "from", "", "replay the recording in this `folder`, and fail only on a crash that is new")
	flags.String("source", "", "the provider's Go `module`, to list where its analysis and the trials disagree")
	flags.String("snapshots", "", "`folder` of snapshots (default snapshots, beside the configuration)")
	flags.String("timeout", "", "`duration` that one live call to the provider may take (default 30s)")
	cmd.MarkFlagsMutuallyExclusive("save", "from")
	// The crashes that it left out would count as new.
	cmd.MarkFlagsMutuallyExclusive("save", "resource")
	return cmd
}
