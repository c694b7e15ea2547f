package terraform

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/drift/drift/internal/provider"
)

var withUID = cty.Object(map[string]cty.Type{"uid": cty.String})

func uidIn(t *testing.T, m message, field protoreflect.Name) string {
	t.Helper()
	decoded, err := m.value(field, withUID)
	if err != nil {
		t.Fatal(err)
	}
	return decoded.GetAttr("uid").AsString()
}

func TestAValueInJSONIsTakenLikeAnyOther(t *testing.T) {
	for _, protocol := range []protocol{5, 6} {
		response := (&client{protocol: protocol}).newMessage("ReadResource.Response")
		response.edit("new_state").setBytes("json", []byte(`{"uid": "a"}`))
		if got := uidIn(t, response, "new_state"); got != "a" {
			t.Errorf("protocol %d: got %q", protocol, got)
		}
	}
}

// The SDKs refuse to upgrade an identity that has the present version.
func TestAnIdentityOfThePresentVersionIsSentAsItIs(t *testing.T) {
	declared := &tfjson.IdentitySchema{Version: 1}
	declared.Attributes = map[string]*tfjson.IdentityAttribute{"uid": {IdentityType: cty.String}}
	call := &provider.Call{Stored: provider.Stored{Identity: []byte(`{"uid": "a"}`), IdentityVersion: 1}}
	for _, protocol := range []protocol{5, 6} {
		identity, err := (&requests{client: &client{protocol: protocol}}).identityOf(t.Context(), call, declared)
		if err != nil || uidIn(t, *identity, "identity_data") != "a" {
			t.Errorf("protocol %d: got %v and %v", protocol, identity, err)
		}
	}
}
