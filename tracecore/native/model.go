package native

import "github.com/trace/trace/tracecore/agent"

// MainModel returns the model with the most responses on the main stream, or "".
func MainModel(responses []agent.Response) string {
	counts := map[string]int{}
	main := ""
	for _, response := range responses {
		if response.Stream != agent.MainStream || response.Model == "" {
			continue
		}
		counts[response.Model]++
		if counts[response.Model] > counts[main] {
			main = response.Model
		}
	}
	return main
}
