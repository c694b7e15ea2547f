package main

import (
	"strings"
	"testing"
)

func crdOf(scope, field string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: vms.acme.test}\n" +
		"spec:\n  scope: " + scope +
		"\n  versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {properties: {size: " + field + "}}}}]\n"
}

func TestCRDsInAKustomizeTree(t *testing.T) {
	w := newWorkspace(t)
	const patch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: vms.acme.test}\n"
	for side, scope := range map[string]string{"old": "Cluster", "new": "Namespaced"} {
		w.write(side+"/bases/vm.yaml", crdOf(scope, "{}"))
		w.write(side+"/args.yaml", "- op: add\n  path: /spec/args/0\n")
	}
	w.drift(2, "diff", "old", "new").says("args.yaml: this text is in no format")
	for _, side := range []string{"old", "new"} {
		w.write(side+"/kustomization.yaml", "resources: [bases/vm.yaml]\n")
		w.write(side+"/labels.yaml", patch)
		w.write(side+"/webhook.yaml", patch+"spec: {conversion: {strategy: Webhook}}\n")
	}
	w.drift(1, "diff", "old", "new").says("scope-changed", "args.yaml", "labels.yaml")
	w.write("new/disk.yaml", strings.Replace(patch, "vms", "disks", 1))
	w.drift(2, "diff", "old", "new").says("disks.acme.test has no spec")
}

func TestCRDsBesideOtherManifests(t *testing.T) {
	w := newWorkspace(t)
	for side, scope := range map[string]string{"old": "Cluster", "new": "Namespaced"} {
		w.write(side+"/vm.yaml", crdOf(scope, "{}"))
		w.write(side+"/role.yaml", "apiVersion: v1\nkind: Role\n")
	}
	w.drift(1, "diff", "old", "new").says("scope-changed", "role.yaml")
	w.drift(2, "diff", "old/role.yaml", "new/role.yaml").says("none of these manifests")
}
