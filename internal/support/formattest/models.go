package formattest

import (
	"fmt"
	"strings"
)

// Discovery describes GET /vms/{id} of an API, which answers with a Vm that has some properties.
func Discovery(name, properties string) string {
	return fmt.Sprintf(`{"kind":"discovery#restDescription","name":%q,"version":"v1","revision":"«1¦2»",
"servicePath":"","resources":{"vms":{"methods":{
"get":{"httpMethod":"GET","path":"{+name}","flatPath":"vms/{vmsId}","response":{"$ref":"Vm"}}}}},
"schemas":{"Vm":{"type":"object","properties":{%s}}}}`, name, properties)
}

// Smithy describes the operation GetVm, with the members of its output and further shapes. ~ stands for the prelude.
func Smithy(protocol, members string, shapes ...string) string {
	model := fmt.Sprintf(`{"smithy":"2.0","shapes":{
"a#Cloud":{"type":"service","resources":[{"target":"a#Machine"}],"traits":{"aws.protocols#%s":{}}},
"a#Machine":{"type":"resource","read":{"target":"a#GetVm"}},
"a#GetVm":{"type":"operation","output":{"target":"a#Vm"},"traits":{"~http":{"method":"GET","uri":"/vms/{id}"}}},
"a#Vm":{"type":"structure","members":{%s}}`, protocol, members)
	model = strings.Join(append([]string{model}, shapes...), ",") + "}}"
	return strings.ReplaceAll(model, "~", "smithy.api#")
}

// Further shapes for Smithy: a structure that loses its Size, and a list of it.
const (
	SmithyDisk = `"a#Disk":{"type":"structure","members":{
"Id":{"target":"~String","traits":{"~required":{}}}«,"Size":{"target":"~Long"}¦»}}`
	SmithyDisks = `"a#Disks":{"type":"list","member":{"target":"a#Disk","traits":{"~xmlName":"Disk"}}}`
)

// CloudFormation describes a resource type with an Id and further properties. rest has further top-level members.
func CloudFormation(name, properties, rest string) string {
	return fmt.Sprintf(`{"typeName":"Acme::Cloud::%s","primaryIdentifier":["/properties/Id"],
"properties":{"Id":{"type":"string"},%s}%s}`, name, properties, rest)
}

// SmithyWithInput gives GetVm its output as its input too.
func SmithyWithInput(model string) string {
	return strings.Replace(model, `"output":`, `"input":{"target":"a#Vm"},"output":`, 1)
}
