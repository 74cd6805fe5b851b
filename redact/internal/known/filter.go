package known

// The filter holds every gram of a secret's last MinLength bytes, so one probe every stride bytes meets one.
const (
	gram   = 8
	stride = MinLength - gram + 1
	// The small table stays in the processor's cache, and is enough for a session with few secrets.
	smallBits = 15
	largeBits = 23
)

type filter struct {
	small [1 << smallBits]bool
	large [1 << largeBits / 8]byte
}

func (f *filter) add(tail string) {
	for i := range stride {
		bit := hash(tail[i:])
		f.small[bit>>(largeBits-smallBits)] = true
		f.large[bit/8] |= 1 << (bit % 8)
	}
}

// next returns the first probe from the offset on that may be in a secret, or -1.
func (f *filter) next(text string, probe int) int {
	for ; probe+gram <= len(text); probe += stride {
		if bit := hash(text[probe : probe+gram]); f.small[bit>>(largeBits-smallBits)] && f.large[bit/8]&(1<<(bit%8)) != 0 {
			return probe
		}
	}
	return -1
}

func hash(text string) uint64 {
	_ = text[7]
	word := uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
	return word * 0x9E3779B97F4A7C15 >> (64 - largeBits)
}
