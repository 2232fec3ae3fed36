package collectors

// Random is the SplitMix64 generator, which the peers in other languages repeat
// so that all do the same work. Every case starts from the zero value.
type Random uint64

// Below returns a number in [0, n), where n is at most 1<<31.
func (r *Random) Below(n int) int {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return int(((z ^ z>>31) >> 32) * uint64(n) >> 32)
}
