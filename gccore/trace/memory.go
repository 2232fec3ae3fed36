package trace

import "unsafe"

// Memory is where a [Hook] keeps lists that grow with the heap. It counts against
// the heap's limit, and what is freed makes room for objects at once.
//
// Its methods never collect or fail, and any goroutine may call them. If they take
// the heap past its limit, the next allocation that needs a new block collects or
// fails. All arrays and reservations end with the hook's Reset.
type Memory interface {
	// Resize is for [Grow], [Shrink] and [Free].
	Resize(old []byte, size int) []byte

	// Reserve sets bytes aside for a later array, or with a negative size gives
	// them back. It reports whether the heap is within its limit.
	Reserve(bytes int) bool
}

// Grow returns s with room for n more elements, which are not zeroed. The slice
// must be nil or come from m, and is invalid afterwards. T must hold no Go pointers.
func Grow[T any](m Memory, s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	// A short array is copied each time that it grows, and a long one is not.
	const short = 32 << 10
	return resize(m, s, max(len(s)+n, 16, min(2*cap(s), short/int(unsafe.Sizeof(s[0])))))
}

// Shrink gives back the room in s if much of it is unused. The rules for [Grow] hold.
func Shrink[T any](m Memory, s []T) []T {
	if spare := cap(s) - len(s); spare > max(len(s)/4, 16) {
		return resize(m, s, max(len(s), 1))
	}
	return s
}

// Free gives back all of s, and returns nil.
func Free[T any](m Memory, s []T) []T {
	if cap(s) == 0 {
		return nil
	}
	return resize(m, s, 0)
}

func resize[T any](m Memory, s []T, n int) []T {
	size := int(unsafe.Sizeof(s[0]))
	old := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*size)
	now := m.Resize(old, n*size)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&now[0])), len(now)/size)[:len(s)]
}
