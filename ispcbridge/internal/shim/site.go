package shim

// A Site holds counts for one place in instrumented code.
type Site struct {
	File, Note            string
	Line, Width           int
	Calls, Active, AllOff uint64
}
