package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules about what only a schema can say.
const (
	ResourceRemoved       finding.RuleID = "resource-removed"
	VersionDropped        finding.RuleID = "version-dropped"
	StatusRemoved         finding.RuleID = "status-removed"
	AttributeRemoved      finding.RuleID = "attribute-removed"
	NestingChanged        finding.RuleID = "nesting-changed"
	NewlyRequired         finding.RuleID = "newly-required"
	NoLongerSettable      finding.RuleID = "no-longer-settable"
	LimitsTightened       finding.RuleID = "limits-tightened"
	BoundsTightened       finding.RuleID = "bounds-tightened"
	ScopeChanged          finding.RuleID = "scope-changed"
	IdentifierChanged     finding.RuleID = "identifier-changed"
	NowCreateOnly         finding.RuleID = "now-create-only"
	NowOutputOnly         finding.RuleID = "now-output-only"
	ValidationAdded       finding.RuleID = "validation-added"
	BasePathChanged       finding.RuleID = "base-path-changed"
	SpecUnmatched         finding.RuleID = "spec-unmatched"
	ListOfOneFlip         finding.RuleID = "list-of-one-flip"
	EnumValueRemoved      finding.RuleID = "enum-value-removed"
	SchemaVersionLowered  finding.RuleID = "schema-version-lowered"
	SchemaVersionRaised   finding.RuleID = "schema-version-raised"
	StorageVersionChanged finding.RuleID = "storage-version-changed"
	Deprecated            finding.RuleID = "deprecated"
	SensitivityChanged    finding.RuleID = "sensitivity-changed"
	WriteOnlyChanged      finding.RuleID = "write-only-changed"
	ComputedLost          finding.RuleID = "computed-lost"
	SyntaxChanged         finding.RuleID = "syntax-changed"
)

const editAdvice = "Change the configurations that use it before upgrading"

var schemaRules = []*Rule{
	{
		ID:         ResourceRemoved,
		Severity:   finding.Breaking,
		Summary:    "A resource, data source, function, CRD, operation or other whole contract is gone.",
		Advice:     "Move off it before upgrading",
		Acceptable: true,
	},
	{
		ID:         VersionDropped,
		Severity:   finding.Breaking,
		Summary:    "A version of a CRD is gone, or no longer served.",
		Advice:     "Move manifests and stored objects to a version that is served",
		Acceptable: true,
	},
	{
		ID:         StatusRemoved,
		Severity:   finding.Breaking,
		Summary:    "An operation no longer declares one of its 2xx statuses.",
		Advice:     "Check which statuses the SDK takes for success",
		Acceptable: true,
	},
	{
		ID:         AttributeRemoved,
		Severity:   finding.Breaking,
		Event:      finding.Absent,
		Summary:    "A declared attribute, block or property is gone.",
		Advice:     "Stop setting and reading it before upgrading",
		Acceptable: true,
	},
	{
		ID:         NestingChanged,
		Severity:   finding.Breaking,
		Summary:    "A block or nested attribute changed between single, list, set and map.",
		Advice:     editAdvice,
		Acceptable: true,
	},
	{
		ID:         NewlyRequired,
		Severity:   finding.Breaking,
		Summary:    "An input is now required, or a required one was added.",
		Advice:     "Set it in every configuration before upgrading",
		HitsUnset:  true,
		Acceptable: true,
	},
	{
		ID:         NoLongerSettable,
		Severity:   finding.Breaking,
		Summary:    "An attribute that could be set is now computed only.",
		Advice:     "Stop setting it before upgrading",
		Acceptable: true,
	},
	{
		ID:         LimitsTightened,
		Severity:   finding.Breaking,
		Summary:    "A list needs more items, or takes fewer.",
		Advice:     editAdvice,
		Acceptable: true,
	},
	{
		ID:         BoundsTightened,
		Severity:   finding.Breaking,
		Summary:    "A field of a CRD takes a narrower range of values, lengths or numbers of properties.",
		Advice:     editAdvice,
		Acceptable: true,
	},
	{
		ID:         ScopeChanged,
		Severity:   finding.Breaking,
		Summary:    "A CRD changed between namespaced and cluster-wide.",
		Advice:     "Export its objects, and create the CRD and them again",
		Acceptable: true,
	},
	{
		ID:         IdentifierChanged,
		Severity:   finding.Breaking,
		Summary:    "A CloudFormation resource is identified by other properties, or by the same in another order.",
		Advice:     "Migrate the stored ids, and change what imports them",
		Acceptable: true,
	},
	{
		ID:         NowCreateOnly,
		Severity:   finding.Breaking,
		Summary:    "A property of a CloudFormation resource can no longer be updated.",
		Advice:     "Replace the resource when it changes, instead of updating it",
		Acceptable: true,
	},
	{
		ID:         NowOutputOnly,
		Severity:   finding.Warning,
		Summary:    "A discovery document now marks a field as read-only, so that Google ignores it in a request.",
		Advice:     "Check whether the provider sets it",
		Acceptable: true,
	},
	{
		ID:         ValidationAdded,
		Severity:   finding.Warning,
		Summary:    "A field of a CRD has a new or different pattern, CEL rule, multiple or demand for unique items.",
		Advice:     "Try the existing manifests with `kubectl apply --dry-run=server`",
		Acceptable: true,
	},
	{
		ID:         BasePathChanged,
		Severity:   finding.Warning,
		Summary:    "The path of an operation's server changed, and with it the operation's URL.",
		Advice:     "Check that the old URLs are still served, or move the client",
		Acceptable: true,
	},
	{
		ID:         SpecUnmatched,
		Severity:   finding.Warning,
		Summary:    "Most of the endpoints that were held against a spec match none of its operations.",
		Advice:     "Check that the spec is of the same API and version as the responses",
		Acceptable: true,
	},
	{
		ID:         ListOfOneFlip,
		Severity:   finding.Breaking,
		Summary:    "A block gained or lost MaxItems=1, which turns its Pulumi type from an array to an object or back.",
		Advice:     "Pin MaxItemsOne in a Pulumi bridge, and check configurations with several",
		Acceptable: true,
	},
	{
		ID:         EnumValueRemoved,
		Severity:   finding.Breaking,
		Summary:    "An input no longer takes a value that it did.",
		Advice:     editAdvice,
		Acceptable: true,
	},
	{
		ID:         SchemaVersionLowered,
		Severity:   finding.Breaking,
		Summary:    "A resource's schema version went down.",
		Advice:     "Do not upgrade: the provider will refuse the stored state",
		Acceptable: true,
	},
	{
		ID:         SchemaVersionRaised,
		Severity:   finding.Warning,
		Summary:    "A resource's schema version went up, so its stored state will be rewritten.",
		Advice:     "Try its state upgrade first with `drift rehearse`",
		Acceptable: true,
	},
	{
		ID:         StorageVersionChanged,
		Severity:   finding.Warning,
		Summary:    "A CRD stores its objects in another version.",
		Advice:     "Migrate the stored objects before the old version is dropped",
		Acceptable: true,
	},
	{
		ID:         Deprecated,
		Severity:   finding.Warning,
		Summary:    "A schema now marks something as deprecated.",
		Advice:     "Move off it before it is removed",
		Acceptable: true,
	},
	{
		ID:         SensitivityChanged,
		Severity:   finding.Warning,
		Summary:    "A value became sensitive, or stopped being so.",
		Advice:     "Check the outputs and logs that show it",
		Acceptable: true,
	},
	{
		ID:         WriteOnlyChanged,
		Severity:   finding.Warning,
		Summary:    "An attribute became write-only, or stopped being so.",
		Advice:     "Check what reads it back from state",
		Acceptable: true,
	},
	{
		ID:         ComputedLost,
		Severity:   finding.Warning,
		Summary:    "The provider no longer fills in an attribute that is left unset.",
		Advice:     "Set it wherever its value matters, or expect a diff",
		Acceptable: true,
	},
	{
		ID:         SyntaxChanged,
		Severity:   finding.Warning,
		Summary:    "A block became an attribute, or an attribute a block.",
		Advice:     "Rewrite `name { }` as `name = { }`, or the reverse",
		Acceptable: true,
	},
}
