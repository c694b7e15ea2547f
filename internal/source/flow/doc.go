// Package flow follows decoded responses through a provider, and records each
// use of each part of them with the changes that can reach it. It knows only Go:
// what a library's function does comes from package model.
//
// # Domain
//
// It is an abstract interpreter over SSA. A value is a set of atoms, and the
// join is union. An atom is a part of a response, something that depends on a
// part, a pointer to a cell, a function, a known string, or a marker of where
// bytes came from. A value that has nothing to do with any of these is the empty
// set. The heap has one cell for each allocation in each calling context, and
// is updated weakly.
//
// A branch yields facts, such as that a part is not nil. Those that hold on every
// way into a block are written into the atoms that are used there, and so travel
// with a value through calls and the heap.
//
// For example, in
//
//	vm := fetch()
//	if vm.Zone != nil {
//		use(*vm.Zone.Slug)
//	}
//
// vm is the part $, and inside the branch vm.Zone is the part $.Zone with the guard
// nonNil. Selecting Slug dereferences it, which no change gets to. The star is a
// Deref of $.Zone.Slug, exposed to null and absence.
//
// # Structure
//
// Analyse starts from each entry point. A frame is one function in one calling
// context, and has an interpreter, which hands each instruction to a helper. A
// helper uses only those above it in this list, except that library calls back:
//
//	recorder       notes each use of a part
//	partTree       goes from a part to the parts inside it
//	valueTable     holds what each SSA value may be, and joins within the bounds
//	branches       works out the facts on each edge between blocks, and what a loop or a search leaves nil
//	skippedWrites  finds the variables that stay zero when a part changes
//	memory         pointers and fields
//	containers     slices, maps and channels
//	responses      makes an Origin where a response is decoded, or a client is given a destination
//	library        calls that have a model
//	calls          all other calls; sdkRules says which are worth entering
//
// Questions that need no value are answered outside: by ssaform for the form of
// code, by sink for what becomes of a parameter, and by urltext for strings.
//
// # Escapes
//
// Every instruction has a transfer. Where a value goes to code that is neither
// entered nor modelled, to memory that is not followed, or past one of the bounds
// in budget.go, it escapes, and a change to it can no longer be called safe. An
// entry point that runs out of work is reported as unfinished.
//
// # Assumptions
//
// Conditions that are not about a response may go either way. A part stays as it
// was checked, and two elements under one index expression are the same. An index
// that comes from no response is in range. A string or number that ends in memory
// which the loaded code never reads is output. A function that returns a response,
// and that nothing in the provider names, never runs.
package flow
