// Package schema is drift's model of what an API answers or a provider declares. It reads no input: package infer
// builds a model from samples, and the packages under format build one from schemas.
//
// # The tree
//
// A [Set] holds the contracts of one probe or file. A [Contract] is a tree with an [ID], such as
// "GET /servers/{id} 200". A [Node] of that tree describes every value at one [Path], such as $.server.tags[*].
// Its [Facts] are what a snapshot stores: types, format, and whether the key can be missing.
//
// # The evidence
//
// A node that was just inferred also has a [Tally] of observations. An [Observation] says, for example, "null,
// 3 times, in the answer to this request, inside an object whose type was disk". Comparison uses them to tell a
// change of the API from a test that asked for something new. Observations are never stored. A snapshot keeps a
// summary of them, the node's [Support].
//
// # Assumptions
//
// No node holds a response's value, except for the words of enums and labels. Merging uses up its arguments, so
// clone what is needed afterwards. Nothing here is safe to change from two goroutines.
package schema
