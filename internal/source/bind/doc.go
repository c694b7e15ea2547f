// Package bind finds the places in a provider that decode the responses which a
// contract describes. Package flow calls such a place, like a call of json.Unmarshal, an origin.
// bind takes the origins and a contract, and gives bindings: origins, each with how sure the choice is.
//
// # Example
//
// A recording has the contract GET /v2/droplets/{id} 200, with the body
//
//	{"droplet": {"id": 1, "name": "a", "region": {"slug": "b"}}}
//
// and the provider decodes responses in three places:
//
//	request in the code     decoded into                       binding
//	GET "v2/droplets/%d"    struct{ Droplet *Droplet }         Certain
//	GET "v2/volumes/%s"     struct{ Volume *Volume }           none: another request
//	not known               struct{ ID; Name; Size; Status }   Plausible, at $.droplet
//
// The first has the contract's route and its keys. The third may be any request,
// and has only some of the keys, one level down. It is too weak to name a line,
// but a change that would hurt it is not called safe.
//
// # Steps
//
// Binder.Bind does this for each Response:
//
//  1. Match the request (match.go). The user's own word under `types` decides.
//     Otherwise the operation's name does, or the method and the end of the route,
//     since the start of a URL is the client's base. Another request drops out.
//  2. Measure the fit (fit.go): how many keys the body and the code share. The
//     code's keys are the fields of its structs, or those that it looks up in a map.
//     Look one level down too, since a client may unwrap an envelope before it
//     decodes. The path that fits best is the binding's anchor.
//  3. Give it a Strength from the two (binding.go).
//
// Last, bindings that fit much worse than the best one are weakened (binder.go).
// Only one that IsSure can show that nothing reads a value.
//
// A View walks a body and a Go value side by side; step 2 and package source use
// it. resources.go finds the structs that several responses share, so that a change
// seen in one call also reaches the code that reads the others.
//
// # Assumptions
//
// A part of the code's URL that is not constant, a hole, stands for one segment that could be a name or an id.
// Code that has neither the request nor the keys of a contract does not read it.
package bind
