package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	packages "github.com/drift/drift/internal/format/pulumi"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/provider/pulumi/stack"
	"github.com/drift/drift/internal/support/disk"
)

// ErrNoSchema is the error of a plugin that declares nothing. Pulumi does not make it.
var ErrNoSchema = errors.New("this plugin has no schema; name its package's schema.json instead")

// packageOf observes the schema that a plugin of Pulumi's declares.
func packageOf(ctx context.Context, plugin *pulumi.Plugin) Observation {
	text, err := plugin.ReadSchema(ctx)
	if err == nil && format.Identify(strings.NewReader(text)) != packages.Format.Name {
		err = fmt.Errorf("%s: %w", plugin.Binary, ErrNoSchema)
	}
	if err != nil {
		return failed(err)
	}
	sets, err := packages.Format.Read(&document.Document{Reader: strings.NewReader(text)})
	if err != nil {
		return failed(fmt.Errorf("the schema of %s: %w", plugin.Binary, err))
	}
	return Observation{Sets: sets}
}

// Release gets the provider ready that an argument names for a project.
// For a stack, that may be a plugin's name and version, as in aws@6.66.0.
func (o *Observer) Release(ctx context.Context, p *config.Probe, argument string) (*Provider, error) {
	of, isStack := o.Project(p).Project.(stack.Stack)
	name, version, hasVersion := strings.Cut(argument, "@")
	if !isStack || !hasVersion || disk.Exists(argument) {
		return o.Provider(ctx, probe.ProviderOrFolder(argument), p.Timeout)
	}
	installed, err := of.Install(ctx, stack.Wanted{Name: path.Base(name), Version: strings.TrimPrefix(version, "v")})
	if err != nil {
		return nil, err
	}
	return o.readyToRun(installed, name, p.Timeout)
}

// configInStack returns that of the provider whose resources a refresh probe reads, or nil for Terraform's.
func configInStack(spec *config.Refresh, instances []state.Instance, located *Provider) jsontext.Value {
	if _, isPulumis := located.Plugin.(*pulumi.Plugin); !isPulumis {
		return nil
	}
	for _, instance := range instances {
		if !isWatchedBy(spec, located, instance) {
			continue
		}
		own := pulumi.ResourceOf(instance).ProviderURN()
		if i := slices.IndexFunc(instances, func(other state.Instance) bool { return other.Address == own }); i >= 0 {
			return pulumi.ResourceOf(instances[i]).Config()
		}
	}
	return nil
}

// storedAlias names the provider configuration of a resource, in a state or in a stack.
func storedAlias(instance state.Instance) string {
	return cmp.Or(instance.Alias, pulumi.ResourceOf(instance).Alias())
}

// errEncryptedCode is nil unless an instance is a dynamic resource whose provider the export does not show.
func errEncryptedCode(instance state.Instance) error {
	if !pulumi.ResourceOf(instance).HasEncryptedCode() {
		return nil
	}
	err := fmt.Errorf("%s: its provider's code is encrypted; use a plan probe, "+
		"or `state_command: [pulumi, stack, export, --show-secrets]`", instance.Address)
	return finding.About(finding.ResourceSubject, instance.Address, err)
}
