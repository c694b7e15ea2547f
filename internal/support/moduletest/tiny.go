package moduletest

// TinyProvider is a program that reads one VM, and trusts its image, its zone and the size of its first disk.
const TinyProvider = `package main

import (
	"encoding/json"
	"net/http"
)

type Ref struct{ ID string; Size *int }

type VM struct {
	Name                string
	Image, Zone, Backup *Ref
	Disks               []Ref
}

func fetch() (vm VM) {
	response, _ := http.Get("http://127.0.0.1/vms/1")
	_ = json.NewDecoder(response.Body).Decode(&vm)
	return vm
}

func main() {
	vm := fetch()
	println(vm.Image.ID)
	println(vm.Zone.ID)
	println(*vm.Disks[0].Size)
}
`
