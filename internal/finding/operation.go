package finding

// Operation is the part of a resource's life that a call belongs to. An import and a data source's call are reads.
type Operation string

// The operations.
const (
	Create Operation = "create"
	Read   Operation = "read"
	Update Operation = "update"
	Delete Operation = "delete"
)

// Operations lists them in the order of that life.
var Operations = []Operation{Create, Read, Update, Delete}
