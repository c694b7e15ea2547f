package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/ssaform"
)

// guardFor says which guard to add, about the very operand that the line panics on.
// Where the source does not spell that out, it says so in words instead of code.
func guardFor(u flow.Use) string {
	operand, asserted := operandOf(u)
	switch {
	case u.Kind == flow.Abort:
		return "return an error instead of panicking"
	case operand == "":
		return "check " + cmp.Or(u.Place().Path.Key(), "the value") + " before this line"
	case u.Place().Origin.Host != "" && strings.HasSuffix(operand, ")"):
		return fmt.Sprintf("if raw := %s; !raw.IsNull()", operand)
	case u.Place().Origin.Host != "":
		return fmt.Sprintf("if !%s.IsNull()", operand)
	case u.Kind == flow.Assert:
		return fmt.Sprintf("v, ok := %s.(%s)", operand, cmp.Or(asserted, bind.TypeName(u.Asserted)))
	case u.Kind == flow.Index || u.Kind == flow.SplitIndex:
		return fmt.Sprintf("if len(%s) >= %d", operand, u.Length)
	case u.Kind == flow.Divide:
		return fmt.Sprintf("if %s != 0", operand)
	}
	return fmt.Sprintf("if %s != nil", operand)
}

// operandOf finds the expression that a use panics on, or is empty. A use's position is that of its operator.
func operandOf(u flow.Use) (operand, asserted string) {
	var found ast.Expr
	var fields string
	ast.Inspect(u.Func.Syntax(), func(node ast.Node) bool {
		if call, isCall := node.(*ast.CallExpr); isCall && call.Lparen == u.Pos {
			found, fields = argumentOf(call, u)
		} else if operator, x := operationOf(node); x != nil && operator == u.Pos {
			found = x
			asserted = assertedType(node)
		}
		return found == nil && (node == nil || node.Pos() <= u.Pos && u.Pos < node.End())
	})
	if found == nil {
		return "", ""
	}
	// (*links)[1] needs its brackets, and len(*links) does not.
	if ssaform.Is[*ast.StarExpr](ast.Unparen(found)) && u.Kind != flow.Assert && fields == "" {
		found = ast.Unparen(found)
	}
	return types.ExprString(found) + fields, asserted
}

// operationOf returns the operator of an expression that can panic, and the operand that it panics on.
func operationOf(node ast.Node) (operator token.Pos, operand ast.Expr) {
	switch n := node.(type) {
	case *ast.StarExpr:
		return n.Star, n.X
	case *ast.SelectorExpr:
		return n.Sel.Pos(), n.X
	case *ast.IndexExpr:
		return n.Lbrack, n.X
	case *ast.SliceExpr:
		return n.Lbrack, n.X
	case *ast.BinaryExpr:
		return n.OpPos, n.Y
	case *ast.TypeAssertExpr:
		return n.Lparen, n.X
	}
	return token.NoPos, nil
}

func assertedType(node ast.Node) string {
	if assertion, ok := node.(*ast.TypeAssertExpr); ok && assertion.Type != nil {
		return types.ExprString(assertion.Type)
	}
	return ""
}

// argumentOf returns a call's receiver, or the argument that a library panics on with the fields that it selects.
func argumentOf(call *ast.CallExpr, u flow.Use) (argument ast.Expr, fields string) {
	selector, isSelected := call.Fun.(*ast.SelectorExpr)
	switch through := u.Argument; {
	case !through.InCall && isSelected:
		return selector.X, ""
	case through.Number == 0 || call.Ellipsis.IsValid():
		return nil, ""
	case through.Count == len(call.Args):
		argument = call.Args[through.Number-1]
	case through.Count != len(call.Args)+1 || !isSelected:
		return nil, ""
	default:
		argument = append([]ast.Expr{selector.X}, call.Args...)[through.Number-1]
	}
	for place := u.Place(); place != u.Argument.Place; place = place.Parent {
		if place.Field == nil || !place.Field.Exported() {
			return nil, ""
		}
		fields = "." + place.Field.Name() + fields
	}
	needsNilTest := u.Kind == flow.Deref || u.Kind == flow.MapWrite
	if isAddress := ssaform.Is[*ast.UnaryExpr](argument); isAddress || !needsNilTest && fields == "" {
		return nil, ""
	}
	return argument, fields
}
