// Package must turns errors into panics, for benchmarks and trials that any error should end.
package must

// Get returns v, or panics with err.
func Get[T any](v T, err error) T {
	Do(err)
	return v
}

// Do panics with err, unless it is nil.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}
