package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/command/compare"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two files, folders or snapshots; needs no configuration",
		Long: `Compare two files, folders, ** globs, URLs or snapshots. - is standard input.

Formats are told by content, gzipped or not:
  responses  JSON, JSON Lines, XML, go-vcr cassettes, HAR, Terraform debug logs
  providers  a "providers schema -json" dump, a binary, or NAMESPACE/TYPE@VERSION
  schemas    Pulumi packages, Kubernetes CRDs
  models     OpenAPI, Google discovery, Smithy JSON, CloudFormation resource
             schemas, GraphQL as SDL or introspection
  state      terraform.tfstate, "terraform show -json", "pulumi stack export"

A model can also be held against responses. Recordings or operations beside a
GraphQL schema, or under --source, narrow it to what they ask for. Two checkouts
of a provider, each with a go.mod, give the unguarded uses that the newer adds.`,
		Example: `  drift diff old/testdata new/testdata
  drift diff hashicorp/aws@5.100.0 hashicorp/aws@6.46.0 --state terraform.tfstate
  drift diff openapi.yaml recordings/
  curl -s "$URL" | drift diff snapshots/servers.json -`,
		Args: arguments(2, 2),
		RunE: a.configured(func(in *invocation, args []string) error {
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return compare.Run(ctx, m.Observer, m.Judge, args[0], args[1])
			})
		}),
	}
	addComparisonFlags(cmd)
	addReadingFlags(cmd)
	return cmd
}
