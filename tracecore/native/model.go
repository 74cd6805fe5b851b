package native

import "github.com/trace/trace/tracecore/agent"

// MainModel returns the model with the most responses on the main stream, or "".
func MainModel(responses []agent.Response) string {
	counts, main := map[string]int{}, ""
	for _, response := range responses {
		if response.Stream != agent.MainStream || response.Model == "" {
			continue
		}
		if counts[response.Model]++; counts[response.Model] > counts[main] {
			main = response.Model
		}
	}
	return main
}
