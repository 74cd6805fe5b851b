package capture

// flushLateEdits records the edits that have reached the disk since their closing hooks, before the next call can change them.
func (o *observer) flushLateEdits() {
	if o.home == nil {
		return
	}
	for _, call := range o.openCalls(o.home.stateFiles(o.event.Session)) {
		if call.Running && call.Shell == nil {
			o.flushFileCall(call)
		}
	}
}
