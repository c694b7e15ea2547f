package cli

import "github.com/spf13/cobra"

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two files, folders or snapshots; needs no configuration",
		Long: `Compare two files, folders, ** globs, URLs or snapshots. - is standard input.

Formats are told by content, gzipped or not:
  responses  JSON, JSON Lines, XML, go-vcr cassettes, HAR, Terraform debug logs
  providers  a "providers schema -json" dump, a binary, or NAMESPACE/TYPE@VERSION
  schemas    Pulumi packages, Kubernetes CRDs, OpenAPI 2.0, 3.0 and 3.1
  state      terraform.tfstate, "terraform show -json", "pulumi stack export"

An OpenAPI description can also be held against responses. Two checkouts of a
provider, each with a go.mod, give the unguarded uses that the newer one adds.`,
		Example: `  drift diff old/testdata new/testdata
  drift diff hashicorp/aws@5.100.0 hashicorp/aws@6.46.0 --state terraform.tfstate
  drift diff openapi.yaml recordings/
  curl -s "$URL" | drift diff snapshots/servers.json -`,
		Args: arguments(2, 2),
		RunE: a.configured(func(in *invocation, args []string) error {
			in.finish(in.Diff(in.cmd.Context(), args[0], args[1]))
			return nil
		}),
	}
	addComparisonFlags(cmd)
	addReadingFlags(cmd)
	return cmd
}
