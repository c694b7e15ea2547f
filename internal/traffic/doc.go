// Package traffic turns HTTP exchanges, live or recorded, into contracts.
//
// A [Recorder] takes the exchanges of one test, and gives a raw contract for each call and status. It names the call
// (request.go), works out what the test had done to the thing that it asks about (history.go, question.go), and
// hands the body to inference (body.go). Once the sets of all tests are merged, [LearnRoutes] decides which words of
// their URLs are names.
//
// It also holds each answer against what the test wrote (readback.go, listing.go), and notes an error's code
// (codes.go) and where a redirect led (redirects.go). Only the outcome leaves the Recorder, and no value.
//
// It assumes that exchanges come in the order in which they happened. A body that cannot be decoded is a fact about
// its contract and no error. Whether an answer is only a passing fault is for package fault to say.
package traffic
