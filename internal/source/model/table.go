package model

import (
	"go/types"
	"strings"
)

// row gives the model of some functions.
type row struct {
	// matches takes a whole name, such as net/http.Client.Do.
	matches func(name string) bool
	Model
}

func does(effect Effect, functions ...string) row {
	return row{matches: anyOf(`(?:` + strings.Join(functions, "|") + `)$`), Model: Model{Effect: effect}}
}

func (r row) by(codec Codec) row {
	r.Codec = codec
	return r
}

// These start the names of several rows.
const (
	pluginSDK = `github.com/hashicorp/terraform(?:-plugin-sdk(?:/v2)?)?`
	framework = `github.com/hashicorp/terraform-plugin-framework`
	structure = `.*/mapstructure(?:/v2)?`
	// json is encoding/json and the libraries that stand in for it.
	json = `(?:encoding/json(?:/v2)?|.*/(?:go-json|json-iterator/go|go-json-experiment/json|encoding/json|sonic)|` +
		`(?:sigs\.k8s\.io|github.com/ghodss)/yaml)`
)

// table is searched in order, so a row for a few functions comes before one for their whole package.
var table = []row{
	does(Exits, `os\.Exit`, `log\.(?:Logger\.)?(?:Fatal|Panic).*`),
	does(MakesError, `fmt\.Errorf`, `(?:.*/)?x?errors\.(?:New|Errorf)`, pluginSDK+`/diag\.Errorf`),
	does(Logs,
		`(?:log|log/slog|(?:.*/)?errors|.*/(?:tflog|diag|go-hclog|go-multierror|errwrap|logrus|zap|zerolog|spew))\..*`,
		`fmt\.Print.*`,
		`error\.Error`,
		pluginSDK+`/helper/(?:retry|resource)\.(?:(?:Non)?RetryableError|Retry|RetryContext)`,
		`io\.Closer\.Close`,
		`sync\..*Mutex\..*`,
		`reflect\.TypeOf`,
	),

	does(GetsRawValue, `.*\.GetRaw(?:Config|Plan|State)`),
	does(TestsNull, `.*cty\.Value\.IsNull`),
	does(GetsAttribute, `.*cty\.Value\.GetAttr`),
	does(Waits, pluginSDK+`/helper/(?:retry|resource)\.StateChangeConf\.WaitForState.*`),
	does(BuildsSet, pluginSDK+`/helper/schema\.NewSet`),
	does(Converts, framework+`/(?:types(?:/basetypes)?\.\w+ValueFrom|tfsdk\..*(?:Set|SetAttribute|ValueFrom))`),
	does(Sets,
		pluginSDK+`/helper/schema\.Resource(?:Data|Diff)\.(?:Set|Get|HasChange)\w*`,
		pluginSDK+`/helper/schema\.(?:IdentityData\.Set|Set\.(?:Add|Contains|Remove)|Hash\w+)`,
		pluginSDK+`/helper/hashcode\..*`,
		framework+`[\w-]*/\w*types(?:/basetypes)?\.\w+(?:Value|ValueMust|\.Equal)`,
		framework+`/path\..*`,
		`.*/internal/framework/flex\.Flatten`, // AWS's AutoFlex
		`.*\.ContainsUnparsedObject`,          // what OpenAPI generators use to look for values that did not decode
		`fmt\.Fprint.*`,
		`(?:strings\.Builder|bytes\.Buffer|io\.Writer|hash\.Hash\w*)\.Write\w*`,
		`io\.WriteString`,
	),

	does(Decodes, json+`\.(?:Unmarshal(?:Read)?|Decoder\.Decode|API\.Unmarshal)`).by(JSON),
	does(Decodes, `encoding/xml\.(?:Unmarshal|Decoder\.Decode)`).by(XML),
	does(Decodes, `.*/jsonapi\.UnmarshalPayload`).by(JSONAPI),
	does(Decodes, structure+`\.(?:Weak)?Decode`).by(Mapstructure),
	does(Decodes,
		`.*/protojson\.(?:UnmarshalOptions\.)?Unmarshal`,
		`.*/jsonpb\.(?:Unmarshaler\.)?Unmarshal(?:String)?`,
	).by(ProtoJSON),
	does(DecodesAsConfigured, structure+`\.Decoder\.Decode`).by(Mapstructure),
	does(RejectsUnknownKeys, json+`\.Decoder\.DisallowUnknownFields`),
	does(Encodes, `(?:`+json+`|encoding/xml)\.Marshal(?:Indent)?`),
	does(Queries, `.*jsonpath\.Get`),
	does(Wraps,
		`(?:`+json+`|encoding/xml|`+structure+`)\.NewDecoder`,
		`io(?:/ioutil)?\.(?:ReadAll|NopCloser|TeeReader|LimitReader)`,
		`(?:bytes|strings|bufio|compress/gzip)\.New(?:Reader|Buffer|BufferString)`,
		`bytes\.(?:Buffer\.(?:Bytes|String)|Trim\w*)`,
	),
	does(CopiesInto, `io\.Copy`, `bytes\.Buffer\.ReadFrom`),
	does(Fetches, `.*/go-openapi/runtime\.ClientTransport\.Submit`, `k8s.io/client-go/rest\.Request\.Do(?:Raw)?`),
	does(Sends,
		`(?:net/http|.*/go-retryablehttp)\.NewRequest\w*`,
		`net/(?:http\.Header|url\.Values)\.(?:Add|Set)`,
		json+`\.Encoder\.Encode`,
	),

	does(Formats, `fmt\.Sprintf`),
	does(JoinsPath, `path\.Join`, `net/url\.JoinPath`),
	does(Trims, `strings\.(?:Replace|ReplaceAll|Trim\w*|To(?:Lower|Upper)|Clone)`, `net/url\.(?:Path|Query)Escape`),
	does(Recognises, `strings\.(?:Contains\w*|Has(?:Prefix|Suffix))`, `regexp\.Regexp\.MatchString`),
	does(Splits, `strings\.Split\w*`, `regexp\.Regexp\.Split`),
	does(Matches, `strings\.Fields`, `regexp\.Regexp\.Find\w*(?:All|Submatch|Index)\w*`),
	does(MustParse, `.*\.MustParse\w*`, `regexp\.MustCompile`),
	does(Parses,
		`[^.]*\.Parse\w*`,
		`strconv\.(?:Atoi|Unquote)`,
		`encoding/json\.Number\.(?:Int64|Float64)`,
		`encoding/\w+\.(?:Encoding\.)?Decode(?:String)?`,
		`strings\.(?:Last)?Index\w*`,
		`strings\.Repeat`,
		pluginSDK+`/helper/structure\..*`,
	),
	does(Computes,
		`(?:strings|bytes|strconv|math|sort|time|path|path/filepath|unicode|unicode/utf8|hash/\w+|crypto/(?:md5|sha\d+))\..*`,
		`fmt\.Sprint(?:ln)?`,
		`reflect\.DeepEqual`,
		`slices\.(?:Sort|Contains|Equal|Reverse)`,
		`regexp\.Regexp\.(?:Match|Replace|FindString)\w*`,
		`encoding/\w+\.(?:Encoding\.)?EncodeToString`,
		`(?:encoding/json\.Number|net\.IP|.*/uuid\.UUID)\.String`,
	),

	does(Configures, `github.com/(?:hashicorp/terraform|pulumi|.*go-cty).*`, `(?:os|embed)\..*`),
}

// Of returns the model of a function or of an interface's method.
func Of(fn *types.Func) Model {
	if OperationOf(fn) != "" {
		return Model{Effect: Operates, Codec: Smithy}
	}
	name := nameOf(fn)
	for _, r := range table {
		if r.matches(name) {
			return r.Model
		}
	}
	parameters := fn.Signature().Params()
	takesOneString := parameters.Len() == 1 && parameters.At(0).Type() == types.Typ[types.String]
	if takesOneString && strings.HasPrefix(fn.Name(), "Parse") {
		return Model{Effect: Parses}
	}
	return Model{}
}

func nameOf(fn *types.Func) string {
	name := fn.Name()
	if receiver := fn.Signature().Recv(); receiver != nil {
		t := types.Unalias(receiver.Type())
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		if named, ok := t.(*types.Named); ok {
			name = named.Obj().Name() + "." + name
		}
	}
	if fn.Pkg() == nil {
		return name
	}
	return fn.Pkg().Path() + "." + name
}

// HashedType returns the type that one of the plugin SDK's hash functions asserts, or nil.
func HashedType(fn string) types.Type {
	return map[string]types.Type{"HashString": types.Typ[types.String], "HashInt": types.Typ[types.Int]}[fn]
}

// CodecFilling returns the codec that decodes into whatever is stored in a library's field, or 0.
func CodecFilling(field *types.Var) Codec {
	if field.Name() == "Result" && field.Pkg() != nil && field.Pkg().Name() == "mapstructure" {
		return Mapstructure
	}
	return 0
}
