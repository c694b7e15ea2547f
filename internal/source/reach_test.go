package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/moduletest"
)

const reachedProvider = `package main

func main() { _ = table(); connect() }

func connect() { println("connect") }

func table() map[string]*schema.Resource {
	return map[string]*schema.Resource{
		"acme_vm": resourceVM(),
		"acme_disk": resourceDisk(),
	}
}

func resourceVM() *schema.Resource { return &schema.Resource{Read: readVM, Description: "vm"} }

func resourceDisk() *schema.Resource { return &schema.Resource{Read: readDisk} }

func readVM() error { flattenVM(); return tags() }

func readDisk() error { return tags() }

func flattenVM() { println("flatten") }

func tags() error { println("tags"); return nil }

type base struct{}

func (base) Delete(resp *Response) { println("delete") }

type key struct{ base }

func (key) Metadata(resp *Response) { resp.TypeName = "acme_key" }

func (key) Read(resp *Response) { println("key") }
`

func TestAChangeReachesTheTypesThatUseItsCode(t *testing.T) {
	t.Parallel()
	dir := moduletest.Write(t, moduletest.Files{"main.go": reachedProvider})
	for added, want := range map[string]string{
		`println("flatten")`:           "acme_vm",
		`println("tags");`:             "acme_disk acme_vm",
		`, Description: "vm"`:          "acme_vm",
		`println("key")`:               "acme_key",
		`println("delete")`:            "acme_key",
		`"acme_disk": resourceDisk(),`: "",
		`println("connect")`:           "everything",
	} {
		earlier := strings.Replace(reachedProvider, added, "", 1)
		reach, err := checkout(dir).ReachOf(t.Context(), map[string][]byte{"main.go": []byte(earlier)})
		check(t, err)
		var got []string
		for _, id := range schema.SortedIDs(reach.Types) {
			got = append(got, id.Subject)
		}
		if reach.Everything {
			got = []string{"everything"}
		}
		equal(t, fmt.Sprint(added, ": ", strings.Join(got, " ")), added+": "+want)
	}
}
