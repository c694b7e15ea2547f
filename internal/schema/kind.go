package schema

// Kind says what sort of thing a Set describes.
type Kind string

// The kinds of Set.
const (
	Responses         Kind = "responses"
	State             Kind = "state"
	TerraformProvider Kind = "terraform"
	PulumiPackage     Kind = "pulumi"
	CRD               Kind = "crd"
	OpenAPI           Kind = "openapi"
	Discovery         Kind = "google-discovery"
	Smithy            Kind = "smithy"
	CloudFormation    Kind = "cloudformation"
	GraphQL           Kind = "graphql"
)

var kindNames = map[Kind]struct{ article, noun string }{
	Responses:         {noun: "API responses"},
	State:             {noun: "Terraform or Pulumi state"},
	TerraformProvider: {article: "a ", noun: "Terraform provider schema"},
	PulumiPackage:     {article: "a ", noun: "Pulumi package schema"},
	CRD:               {article: "a ", noun: "Kubernetes CRD"},
	OpenAPI:           {article: "an ", noun: "OpenAPI description"},
	Discovery:         {article: "a ", noun: "Google discovery document"},
	Smithy:            {article: "a ", noun: "Smithy model"},
	CloudFormation:    {article: "a ", noun: "CloudFormation resource schema"},
	GraphQL:           {article: "a ", noun: "GraphQL schema"},
}

// Phrase names the kind in a sentence. It is empty for an unknown kind.
func (k Kind) Phrase() string { return kindNames[k].article + kindNames[k].noun }

// Noun names the kind in a title, without an article.
func (k Kind) Noun() string { return kindNames[k].noun }

// Declared reports whether such a set comes from a schema, which lists all that is allowed, and not from samples.
func (k Kind) Declared() bool { return k != Responses && k != State }

// IsModel reports whether such a set is a model that a vendor publishes of its API.
func (k Kind) IsModel() bool {
	return k == OpenAPI || k == Discovery || k == Smithy || k == CloudFormation || k == GraphQL
}

// Leniency is a clause for the models that leave nearly every field optional, whatever the API sends.
// It is empty for the rest.
func (k Kind) Leniency() string {
	if k == Discovery || k == Smithy || k == CloudFormation {
		return ", which requires hardly any field"
	}
	return ""
}

// OperationOf returns the name by which traffic tells a model's call from others at its URL, or is empty.
// An OpenAPI contract has a media type in that place.
func (k Kind) OperationOf(id ID) string {
	if k == OpenAPI {
		return ""
	}
	return id.Operation
}
