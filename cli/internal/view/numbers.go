package view

import (
	"fmt"
	"strconv"
)

// Number writes 1234567 as "1,234,567".
func Number[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Dollars writes a cost in cents, and never shows one above zero as nothing.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.005 {
		return "<$0.01"
	}
	cents := int64(usd*100 + 0.5)
	return fmt.Sprintf("$%s.%02d", Number(cents/100), cents%100)
}

// Percent writes a share. Only none is 0%, and only all is 100%.
func Percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	switch percent := (200*part + whole) / (2 * whole); {
	case percent == 0 && part > 0:
		return "<1%"
	case percent == 100 && part < whole:
		return ">99%"
	default:
		return fmt.Sprintf("%d%%", percent)
	}
}
